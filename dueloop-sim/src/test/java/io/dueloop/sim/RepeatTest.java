package io.dueloop.sim;

import static io.dueloop.sim.Fault.Kind.KILL;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.UdpSocket;
import io.dueloop.sim.internal.fault.FaultSpec;
import io.dueloop.sim.internal.fault.PlannedFault;
import io.dueloop.sim.internal.run.Token;
import io.dueloop.task.Async;
import java.io.IOException;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tokens: that they repeat, and that they stay readable. */
class RepeatTest extends SimFixture {
  /**
   * Uses every part of the network under every fault, and fails at its end so as to give a token.
   */
  private static void busyCluster(Simulation sim) {
    for (String name : List.of("a", "b", "c")) {
      sim.host(
          name,
          host -> {
            Net.listen(ANYWHERE, peer -> peer.transferTo(peer));
            UdpSocket udp = UdpSocket.bind(ANYWHERE);
            udp.onReceive(
                (data, sender) -> host.note(data.getLong() + " at " + host.clock().instant()));
            for (String other : List.of("a", "b", "c")) {
              Async.spawn(() -> chatter(host, udp, other));
            }
          });
    }
    sim.chaos(ofSeconds(4));
    sim.client(
        "judge",
        host -> {
          sim.awaitCalm();
          Async.sleep(ofSeconds(1));
          throw new IllegalStateException("The end");
        });
  }

  private static void chatter(SimHost host, UdpSocket udp, String other) throws Exception {
    Async.every(
        ofMillis(500),
        () ->
            Async.timeoutOrElse(
                ofSeconds(1),
                () -> {
                  try (Connection connection = Net.connect(other, PORT)) {
                    udp.send(
                        ByteBuffer.allocate(8).putLong(0, host.random().nextLong()),
                        (InetSocketAddress) connection.remoteAddress());
                    host.note(
                        Async.toThread(() -> "got ")
                            + exchange(connection, "hello " + host.random().nextInt(100)));
                  } catch (IOException broken) {
                    host.note("broken");
                  }
                },
                () -> host.note("late")));
  }

  private static String tokenAfter(String token, TaskThreads kind) {
    return catchThrowableOfType(
            SimulationFailure.class,
            () ->
                Simulation.replay(
                    token,
                    sim -> {
                      sim.configure(loop -> loop.taskThreads(kind));
                      busyCluster(sim);
                    }))
        .token();
  }

  /** .ci/run compares the file that this writes between JDK 17 and 25, and so between two JVMs. */
  @Test
  void aTokenGivesTheSameDigestOnEachKindOfThread() throws IOException {
    List<String> tokens = new ArrayList<>();
    for (long seed = 0; seed < 5; seed++) {
      List<PlannedFault> faults = new ArrayList<>();
      for (Fault.Kind kind : Fault.Kind.values()) {
        int number = (int) seed + kind.name().length();
        faults.add(
            new PlannedFault(
                0,
                new FaultSpec(
                    kind,
                    List.of("abc".substring(number % 3, number % 3 + 1)),
                    faults.size() * 401_000_000L,
                    700_000_000,
                    0)));
      }
      String token = tokenAfter(new Token(seed, 0, faults).toString(), threads);
      assertThat(kinds()).allSatisfy(kind -> assertThat(tokenAfter(token, kind)).isEqualTo(token));
      tokens.add(token);
    }
    assertThat(tokens.stream().map(token -> Token.parse(token).digest())).doesNotHaveDuplicates();
    SimulationFailure searched =
        failure(
            1,
            sim -> {
              busyCluster(sim);
              sim.always("it is early", () -> sim.now().toSeconds() < 3);
            });
    tokens.add(searched.token());
    Files.write(Path.of("target/digests.txt"), tokens);
  }

  /** A token of version 1, as users have stored them. It must never be edited. */
  private static final String STORED =
      "sim1:-42:0123456789abcdef:0/PARTITION/1/1500000/db-1,eu%2Fwest%2C+2:0/RESET/1000000/0/app:1/POWER_LOSS/2500000/1000/db-1:9674";

  @Test
  void aStoredTokenOfVersion1ReplaysItsFaults() {
    SimulationFailure failure =
        catchThrowableOfType(
            SimulationFailure.class,
            () ->
                Simulation.replay(
                    STORED,
                    sim -> {
                      List.of("db-1", "eu/west, 2").forEach(name -> sim.host(name, host -> {}));
                      sim.client(
                          "app",
                          host -> {
                            Async.sleep(ofSeconds(2));
                            sim.chaos(ofSeconds(1));
                            Async.sleep(ofSeconds(9));
                            throw new IllegalStateException("The end");
                          });
                    }));
    assertThat(failure).hasMessageContaining("of seed -42");
    assertThat(failure.faults())
        .map(Fault::toString)
        .containsExactly(
            "PARTITION of db-1, eu/west, 2 at 0.000001 s for 1.500000 s",
            "RESET of app at 1.000000 s",
            "POWER_LOSS of db-1 at 2.500000 s for 0.001000 s");
  }

  @Test
  void aTokenThatIsCutOrChangedOrTooNewNamesTheCure() {
    for (int length = 0; length < STORED.length(); length++) {
      String cut = STORED.substring(0, length);
      assertThatThrownBy(() -> Simulation.replay(cut, sim -> {}))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining("Copy all of it");
    }
    assertThatThrownBy(() -> Simulation.replay(STORED.replace("-42", "-43"), sim -> {}))
        .hasMessageContaining("Copy all of it");
    assertThatThrownBy(() -> Simulation.replay(STORED.replace("sim1", "sim2"), sim -> {}))
        .hasMessageContaining("Upgrade dueloop-sim");
  }

  @Test
  void aRunLeavesNothingBehind() {
    List<Reference<Object>> left = new ArrayList<>();
    List<Thread> taskThreads = new ArrayList<>();
    explore(
        20,
        sim -> {
          sim.host(
              "db",
              host -> {
                left.add(new WeakReference<>(EventLoop.current()));
                taskThreads.add(Thread.currentThread());
                Net.listen(ANYWHERE, peer -> {}).serveForever();
              });
          sim.chaos(ofSeconds(5), KILL);
          sim.client("app", host -> sim.awaitCalm());
        });
    assertThat(taskThreads)
        .hasSizeGreaterThan(30)
        .allSatisfy(
            thread -> {
              thread.join(30_000);
              assertThat(thread.isAlive()).isFalse();
            });
    taskThreads.clear();
    for (int tries = 0; tries < 50 && left.stream().anyMatch(loop -> loop.get() != null); tries++) {
      System.gc();
    }
    assertThat(left).allMatch(loop -> loop.get() == null);
  }
}
