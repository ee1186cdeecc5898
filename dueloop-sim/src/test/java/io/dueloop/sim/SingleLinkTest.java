package io.dueloop.sim;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.UdpSocket;
import io.dueloop.task.Async;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A fault between two hosts spares their other links. */
class SingleLinkTest extends SimFixture {
  private static boolean answersPromptly(Connection connection) throws Exception {
    try {
      for (int i = 0; i < 40; i++) {
        if (Async.timeout(ofMillis(150), () -> exchange(connection, "ping")) == null) {
          return false;
        }
      }
      return true;
    } catch (IOException | TimeoutException struck) {
      return false;
    }
  }

  private static void serve(Connection peer) {
    try {
      peer.transferTo(peer);
    } catch (IOException struck) {
      peer.abort();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"PARTITION", "ONE_WAY", "SLOW", "LOSS", "RESET", "HANG_UP", "STALL"})
  void onlyTheOneLinkIsStruck(Fault.Kind kind) {
    explore(
        4,
        sim -> {
          SimHost near = sim.host("near", host -> Net.listen(ANYWHERE, SingleLinkTest::serve));
          sim.host("other", host -> Net.listen(ANYWHERE, SingleLinkTest::serve));
          SimHost far =
              sim.client(
                  "far",
                  host -> {
                    Connection struck = Net.connect("near", PORT);
                    Connection spared = Net.connect("other", PORT);
                    sleepUntil(sim, 2);
                    assertThat(answersPromptly(spared)).isTrue();
                    assertThat(answersPromptly(struck)).isFalse();
                  });
          sim.client(
              "bystander",
              host -> {
                Connection spared = Net.connect("near", PORT);
                sleepUntil(sim, 2);
                assertThat(answersPromptly(spared)).isTrue();
              });
          Fault fault = Fault.between(kind, near, far).at(ofSeconds(1));
          sim.inject(kind == Fault.Kind.SLOW ? fault.by(ofSeconds(1)) : fault);
        });
  }

  @Test
  void oneWayStrikesOnlyWhatTheFirstSendsToTheSecond() {
    explore(
        3,
        sim -> {
          Set<String> heard = new HashSet<>();
          List<SimHost> hosts = new ArrayList<>();
          Simulation.Program greetsAll =
              host -> {
                UdpSocket socket = UdpSocket.bind(ANYWHERE);
                socket.onReceive((data, from) -> heard.add(from.getHostString() + host.name()));
                for (int i = 0; i < 5; i++) {
                  Async.sleep(ofMillis(100));
                  for (SimHost other : hosts) {
                    socket.send(ByteBuffer.allocate(1), other.address(PORT));
                  }
                }
              };
          List.of("a", "b", "c").forEach(name -> hosts.add(sim.host(name, greetsAll)));
          sim.inject(Fault.between(Fault.Kind.ONE_WAY, hosts.get(1), hosts.get(0)));
          sim.client(
              "judge",
              host -> {
                sleepUntil(sim, 1);
                assertThat(heard).hasSize(8).doesNotContain("ba");
              });
        });
  }
}
