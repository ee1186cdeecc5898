package io.dueloop.sim;

import static io.dueloop.sim.Fault.Kind.STALL;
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
import io.dueloop.task.Task;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One connection or datagram is held up, and others pass it. */
class StallTest extends SimFixture {
  /** Keeps each line that it gets, and echoes it. */
  private static SimHost store(Simulation sim, List<String> lines) {
    return sim.host(
        "echo",
        host ->
            Net.listen(
                ANYWHERE,
                peer -> {
                  try {
                    for (String line; (line = peer.readLine()) != null; ) {
                      lines.add(line);
                      peer.write(line + "\n");
                    }
                  } catch (IOException gone) {
                    host.note("has lost a client");
                  }
                }));
  }

  /** Stalls the links of the host just after what the caller has written has left. */
  private static void stallSoon(Simulation sim, SimHost host, Duration length) {
    sim.inject(Fault.of(STALL, host).at(sim.now().plusNanos(300_000)).lasting(length));
  }

  /** Sends the line until it is answered, on a new connection after each time-out. */
  private static Connection put(Connection first, String line, boolean aborts) throws Exception {
    for (Connection connection = first; ; connection = connect()) {
      Connection used = connection;
      try {
        Async.timeout(ofMillis(200), () -> exchange(used, line));
        return used;
      } catch (TimeoutException late) {
        if (aborts) {
          used.abort();
        } else {
          used.close();
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRequestThatWasGivenUpArrivesAfterNewerOnes(boolean aborts) {
    explore(
        20,
        sim -> {
          List<String> lines = new ArrayList<>();
          SimHost server = store(sim, lines);
          sim.client(
              "app",
              host -> {
                Connection first = connect();
                stallSoon(sim, server, ofSeconds(5));
                put(put(first, "old", aborts), "new", aborts);
                assertThat(lines).containsExactly("old", "new");
                sleepUntil(sim, 5.2);
                assertThat(lines).containsExactly("old", "new", "old");
              });
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void chaosFindsALateDuplicateAndTheEventsSayWhatWasHeld(boolean aborts) {
    SimulationFailure failure =
        failure(
            50,
            sim -> {
              List<String> lines = new ArrayList<>();
              store(sim, lines);
              sim.chaos(ofSeconds(3), STALL);
              sim.client(
                  "app",
                  host -> {
                    Connection connection = connect();
                    for (int i = 10; i < 40; i++) {
                      connection = put(connection, "v" + i, aborts);
                      Async.sleep(ofMillis(100));
                    }
                    assertThat(lines).isSorted();
                  });
            });
    assertThat(failure.faults()).hasSize(1);
    assertThat(failure.events())
        .anyMatch(event -> event.matches(".*app has one connection held up .*echo:7000 \"v.*"));
  }

  @Test
  void oneOfSeveralConnectionsIsHeldInEitherDirection() {
    explore(
        30,
        sim -> {
          List<String> lines = new ArrayList<>();
          SimHost server = store(sim, lines);
          sim.inject(fault(STALL, server, 1, 4));
          sim.client(
              "app",
              host -> {
                List<Connection> connections = List.of(connect(), connect(), connect());
                sleepUntil(sim, 2);
                List<Task<String>> replies = new ArrayList<>();
                for (Connection connection : connections) {
                  replies.add(Async.spawn(() -> exchange(connection, "ping")));
                }
                sleepUntil(sim, 4.9);
                assertThat(replies).filteredOn(Task::isDone).hasSize(2);
                sim.sometimes("a late request", lines.size() == 2);
                sim.sometimes("a late reply", lines.size() == 3);
                assertThat(Async.gather(replies)).containsOnly("ping");
                assertNear(sim, 5);
              });
        });
  }

  @Test
  void aStreamArrivesWholeAndInOrderThroughStallsThatOverlapOtherFaults() {
    byte[] sent = noise(300_000);
    explore(
        30,
        sim -> {
          echo(sim);
          sim.chaos(ofSeconds(3), STALL);
          sim.chaos(ofSeconds(3), STALL, Fault.Kind.ONE_WAY, Fault.Kind.SLOW, Fault.Kind.LOSS);
          sim.client(
              "app",
              host -> {
                Connection connection = connect();
                Async.spawn(
                    () -> {
                      for (int at = 0; at < sent.length; at += 10_000) {
                        connection.write(ByteBuffer.wrap(sent, at, 10_000));
                        Async.sleep(ofMillis(100));
                      }
                    });
                ByteBuffer got = ByteBuffer.allocate(sent.length);
                while (got.hasRemaining()) {
                  assertThat(connection.read(got)).isPositive();
                }
                assertThat(got.array()).isEqualTo(sent);
              });
        });
  }

  @Test
  void bytesThatAreHeldForAQuarterOfAnHourFailTheirConnection() {
    explore(
        5,
        sim -> {
          sim.limit(ofHours(2));
          SimHost server = store(sim, new ArrayList<>());
          sim.client(
              "app",
              host -> {
                Connection connection = connect();
                stallSoon(sim, server, ofHours(1));
                assertThatThrownBy(() -> exchange(connection, "ping"))
                    .hasMessageContaining("timed out");
                assertThat(sim.now()).isBetween(ofMinutes(15), ofMinutes(18));
                assertThat(exchange(connect(), "ping")).isEqualTo("ping");
              });
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void oneDatagramArrivesWhenTheFaultEnds(boolean isOnItsWay) {
    explore(
        20,
        sim -> {
          List<Integer> late = new ArrayList<>();
          SimHost server =
              sim.host(
                  "udp",
                  host ->
                      UdpSocket.bind(ANYWHERE)
                          .onReceive(
                              (data, sender) -> {
                                if (sim.now().toSeconds() >= 2) {
                                  assertNear(sim, 5);
                                  late.add(data.getInt());
                                }
                              }));
          sim.client(
              "app",
              host -> {
                UdpSocket socket = UdpSocket.bind(new InetSocketAddress(0));
                stallSoon(sim, server, ofSeconds(5));
                Async.sleep(ofMillis(isOnItsWay ? 0 : 100));
                for (int i = 0; i < 20; i++) {
                  socket.send(ByteBuffer.allocate(4).putInt(0, i), server.address(PORT));
                }
                sleepUntil(sim, 6);
                assertThat(late).hasSize(1);
                sim.sometimes("not the first", late.get(0) > 0);
              });
        });
  }
}
