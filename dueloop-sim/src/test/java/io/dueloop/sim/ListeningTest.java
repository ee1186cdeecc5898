package io.dueloop.sim;

import static io.dueloop.sim.SocketDifferentialTest.sockets;
import static java.net.StandardSocketOptions.SO_REUSEADDR;
import static java.net.StandardSocketOptions.SO_REUSEPORT;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.LoopGroup;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.NetOptions;
import io.dueloop.net.Transports;
import io.dueloop.task.Async;
import java.io.IOException;
import java.net.BindException;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/**
 * What listening does where real loopback cannot be the oracle: over minutes, and across crashes.
 */
class ListeningTest extends SimFixture {
  @Test
  void withoutReuseAddressAKilledServerWaitsAMinuteForItsPort() {
    assertThat(secondListen(Fault.Kind.KILL, false)).isBetween(ofSeconds(61), ofSeconds(63));
  }

  @Test
  void reuseAddressOrAPowerLossFreesThePortAtOnce() {
    assertThat(secondListen(Fault.Kind.KILL, true)).isLessThan(ofSeconds(3));
    assertThat(secondListen(Fault.Kind.POWER_LOSS, false)).isLessThan(ofSeconds(3));
  }

  /** When a server that crashes in second 1, with a connection open, can listen again. */
  private Duration secondListen(Fault.Kind crash, boolean reuse) {
    List<Duration> listens = new ArrayList<>();
    explore(
        1,
        sim -> {
          listens.clear();
          SimHost server =
              sim.host(
                  "echo",
                  host -> {
                    ServerSocketChannel listener =
                        sockets().openServerSocketChannel().setOption(SO_REUSEADDR, reuse);
                    while (!binds(listener)) {
                      Async.sleep(ofMillis(500));
                    }
                    listens.add(sim.now());
                    Net.listen(listener, Connection::readLine);
                  });
          sim.inject(fault(crash, server, 1, 1));
          sim.client(
              "app",
              host -> {
                try (Connection connection = connect()) {
                  sleepUntil(sim, 1.5);
                }
                sleepUntil(sim, 100);
              });
        });
    assertThat(listens).hasSize(2);
    return listens.get(1);
  }

  private static boolean binds(ServerSocketChannel listener) throws IOException {
    try {
      listener.bind(ANYWHERE);
      return true;
    } catch (BindException taken) {
      return false;
    }
  }

  @Test
  void listenersWithReusePortShareTheConnections() {
    explore(
        3,
        sim -> {
          sim.host(
              "echo",
              host -> {
                for (String name : List.of("one", "two")) {
                  Net.listen(
                      sockets()
                          .openServerSocketChannel()
                          .setOption(SO_REUSEPORT, true)
                          .bind(ANYWHERE),
                      peer -> peer.write(name + "\n"));
                }
              });
          sim.client(
              "app",
              host -> {
                Set<String> heard = new HashSet<>();
                for (int i = 0; i < 40; i++) {
                  try (Connection connection = connect()) {
                    heard.add(connection.readLine());
                  }
                }
                assertThat(heard).containsExactlyInAnyOrder("one", "two");
              });
        });
  }

  @Test
  void aRealLoopGroupIsRefused() {
    try (LoopGroup group = LoopGroup.start()) {
      explore(
          1,
          sim ->
              sim.client(
                  "app",
                  host ->
                      assertThatThrownBy(
                              () ->
                                  Transports.listen(
                                      EventLoop.current(),
                                      group,
                                      ANYWHERE,
                                      NetOptions.defaults(),
                                      () -> null))
                          .hasMessageContaining("A LoopGroup cannot be used in a simulation")));
    }
  }
}
