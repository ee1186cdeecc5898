package io.dueloop.sim;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.dueloop.EventLoop;
import io.dueloop.internal.loop.Engine;
import io.dueloop.task.Async;
import java.io.IOException;
import java.nio.channels.spi.SelectorProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Seeded scripts of NIO calls, played on real loopback and in a simulation. */
@EnabledOnOs(OS.LINUX)
class SocketDifferentialTest extends SimFixture {
  private static final int SEEDS =
      Integer.getInteger("seeds", Boolean.getBoolean("slow") ? 1_500 : 150);

  private static final int SCRIPTS_IN_A_RUN = 50;

  /**
   * The pause after each real call, in each try. Loopback has nearly always delivered a packet when
   * the call that sent it returns. But a busy kernel may be late, and another program may take a
   * port that a script has let go of. Such a difference goes away, and a true one never does.
   */
  private static final List<Integer> PAUSES_MILLIS = List.of(0, 0, 1, 1, 5, 20, 100);

  @Test
  void tcpGivesTheSameResultsAndExceptions() throws IOException {
    compare(SEEDS, TcpScript::new);
  }

  @Test
  void udpGivesTheSameResultsAndExceptions() throws IOException {
    compare(SEEDS / 3, UdpScript::new);
  }

  private void compare(int seeds, LongFunction<SocketScript> scripts) throws IOException {
    for (int first = 0; first < seeds; first += SCRIPTS_IN_A_RUN) {
      List<List<String>> logs = simulate(scripts, first);
      for (int i = 0; i < logs.size(); i++) {
        compare(scripts, first + i, logs.get(i));
      }
    }
  }

  private static void compare(LongFunction<SocketScript> scripts, int seed, List<String> simulated)
      throws IOException {
    List<String> real = List.of();
    for (int pause : PAUSES_MILLIS) {
      real =
          scripts
              .apply(seed)
              .play(SelectorProvider.provider(), () -> LockSupport.parkNanos(pause * 1_000_000L));
      if (real.equals(simulated)) {
        break;
      }
    }
    for (int i = 0; i < Math.min(real.size(), simulated.size()); i++) {
      if (!real.get(i).equals(simulated.get(i))) {
        fail(
            "Seed %d:%n%s%nLinux:     %s%nsimulated: %s",
            seed, String.join("\n", real.subList(0, i)), real.get(i), simulated.get(i));
      }
    }
    assertThat(simulated).as("seed %d", seed).isEqualTo(real);
  }

  private List<List<String>> simulate(LongFunction<SocketScript> scripts, int first) {
    List<List<String>> logs = new ArrayList<>();
    explore(
        1,
        sim ->
            sim.client(
                "app",
                host -> {
                  logs.clear();
                  for (int seed = first; seed < first + SCRIPTS_IN_A_RUN; seed++) {
                    logs.add(scripts.apply(seed).play(sockets(), () -> Async.sleep(ofMillis(10))));
                  }
                }));
    return logs;
  }

  static SelectorProvider sockets() {
    return Engine.of(EventLoop.current()).world.provider();
  }
}
