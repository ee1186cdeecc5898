package io.dueloop.sim;

import static io.dueloop.sim.Fault.Kind.NEW_ADDRESS;
import static io.dueloop.sim.Fault.Kind.PARTITION;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.UdpSocket;
import io.dueloop.task.Async;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/** A host comes back at another address, and the old one belongs to nobody. */
class NewAddressTest extends SimFixture {
  @Test
  void theNameLeadsToTheNewAddressAndNothingAnswersAtTheOld() {
    explore(
        5,
        sim -> {
          sim.limit(ofHours(1));
          SimHost server = echo(sim);
          sim.inject(fault(NEW_ADDRESS, server, 1, 1));
          sim.client(
              "app",
              host -> {
                InetSocketAddress old = server.address(PORT);
                Connection before = connect();
                sleepUntil(sim, 3);
                Connection after = connect();
                assertThat(after.remoteAddress()).isEqualTo(server.address(PORT)).isNotEqualTo(old);
                assertThatThrownBy(() -> exchange(before, "ping"))
                    .hasMessageContaining("timed out");
                assertThat(sim.now()).isGreaterThan(ofMinutes(15));
                assertThatThrownBy(() -> Async.timeout(ofSeconds(5), () -> Net.connect(old)))
                    .isInstanceOf(TimeoutException.class);
                assertThat(exchange(after, "ping")).isEqualTo("ping");
              });
        });
  }

  @Test
  void theHostSendsFromTheNewAddressAndCannotBindOrHearTheOld() {
    explore(
        5,
        sim -> {
          List<InetSocketAddress> addresses = new ArrayList<>();
          SimHost server =
              sim.host(
                  "udp",
                  host -> {
                    addresses.add(host.address(PORT));
                    if (host.boots() > 1) {
                      assertThatThrownBy(() -> UdpSocket.bind(addresses.get(0)))
                          .isInstanceOf(BindException.class);
                    }
                    UdpSocket socket = UdpSocket.bind(ANYWHERE);
                    for (ByteBuffer data = ByteBuffer.allocate(1); ; data.clear()) {
                      InetSocketAddress sender = socket.receive(data);
                      socket.send(data.flip(), sender);
                    }
                  });
          sim.inject(fault(NEW_ADDRESS, server, 1, 1));
          sim.client(
              "app",
              host -> {
                Set<List<Object>> replies = new HashSet<>();
                UdpSocket socket = UdpSocket.bind(ANYWHERE);
                socket.onReceive((data, from) -> replies.add(List.of((int) data.get(), from)));
                sleepUntil(sim, 3);
                for (int i = 0; i < 10; i++) {
                  socket.send(ByteBuffer.wrap(new byte[] {(byte) (i % 2)}), addresses.get(i % 2));
                }
                sleepUntil(sim, 4);
                assertThat(replies).containsExactly(List.of(1, server.address(PORT)));
              });
        });
  }

  @Test
  void aFaultUnderWayFollowsTheHost() {
    explore(
        5,
        sim -> {
          SimHost server = echo(sim);
          sim.inject(fault(PARTITION, server, 0, 6));
          sim.inject(fault(NEW_ADDRESS, server, 1, 1));
          sim.client(
              "app",
              host -> {
                sleepUntil(sim, 3);
                assertThat(exchange(connect(), "ping")).isEqualTo("ping");
                assertThat(sim.now()).isGreaterThan(ofSeconds(6));
              });
        });
  }

  @Test
  void chaosFindsACachedAddressAndTheEventsNameItsHost() {
    SimulationFailure failure =
        failure(
            5,
            sim -> {
              InetSocketAddress cached = echo(sim).address(PORT);
              sim.chaos(ofSeconds(5), NEW_ADDRESS);
              sim.client(
                  "app",
                  host -> {
                    sim.awaitCalm();
                    Async.timeout(ofSeconds(5), () -> Net.connect(cached));
                  });
            });
    assertThat(String.join("\n", failure.events()))
        .contains("echo moves to the address 127.77.255.254")
        .contains("app connects to an old address of echo:7000");
  }

  @Test
  void aThousandMovesUseAThousandAddresses() {
    explore(
        1,
        sim -> {
          SimHost server = sim.host("echo", host -> Net.listen(ANYWHERE, peer -> {}));
          sim.client(
              "app",
              host -> {
                Set<Object> seen = new HashSet<>(Set.of(server.address(PORT), host.address(PORT)));
                for (int i = 0; i < 1_000; i++) {
                  sim.inject(Fault.of(NEW_ADDRESS, server).lasting(ofMillis(1)));
                  sim.awaitCalm();
                  Connection connection = connect();
                  assertThat(seen.add(connection.remoteAddress())).isTrue();
                  connection.abort();
                }
              });
        });
  }
}
