package io.dueloop.sim;

import static io.dueloop.sim.Fault.Kind.KILL;
import static io.dueloop.sim.Fault.Kind.LOSS;
import static io.dueloop.sim.Fault.Kind.ONE_WAY;
import static io.dueloop.sim.Fault.Kind.PARTITION;
import static io.dueloop.sim.Fault.Kind.PAUSE;
import static io.dueloop.sim.Fault.Kind.POWER_LOSS;
import static io.dueloop.sim.Fault.Kind.SLOW;
import static java.net.StandardSocketOptions.SO_KEEPALIVE;
import static java.net.StandardSocketOptions.SO_RCVBUF;
import static java.net.StandardSocketOptions.SO_SNDBUF;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static jdk.net.ExtendedSocketOptions.TCP_KEEPCOUNT;
import static jdk.net.ExtendedSocketOptions.TCP_KEEPIDLE;
import static jdk.net.ExtendedSocketOptions.TCP_KEEPINTERVAL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.NetOptions;
import io.dueloop.task.Async;
import io.dueloop.task.Timeout;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** What acknowledgements, back-off and probes do to a program. The figures are Linux's. */
class TcpTest extends SimFixture {
  private static final NetOptions NO_KEEP_ALIVE =
      NetOptions.defaults().withSocketOption(SO_KEEPALIVE, false).withConnectTimeout(Timeout.NEVER);

  private static SimHost deaf(Simulation sim) {
    return sim.host("echo", host -> Net.listen(ANYWHERE, peer -> Async.sleep(Timeout.NEVER)));
  }

  @Test
  void aStreamArrivesWholeAndEndsUnderAnyFaultsThatHeal() {
    byte[] stream = noise(300_000);
    explore(
        100,
        sim -> {
          sim.limit(ofHours(10));
          SimHost echo =
              sim.host(
                  "echo",
                  host -> Net.listen(ANYWHERE, NO_KEEP_ALIVE, peer -> peer.transferTo(peer)));
          sim.chaos(ofSeconds(3), PARTITION, ONE_WAY, SLOW, LOSS, PAUSE);
          sim.client(
              "app",
              host -> {
                NetOptions options =
                    NO_KEEP_ALIVE
                        .withSocketOption(SO_SNDBUF, 1 << host.random().nextInt(12, 19))
                        .withSocketOption(SO_RCVBUF, 1 << host.random().nextInt(12, 19));
                Connection connection = Net.connect(echo.address(PORT), options);
                Async.spawn(
                    () -> {
                      for (int at = 0; at < stream.length; at += 10_000) {
                        connection.write(Arrays.copyOfRange(stream, at, at + 10_000));
                        Async.sleep(ofMillis(host.random().nextInt(100)));
                      }
                      connection.shutdownOutput();
                    });
                ByteBuffer got = ByteBuffer.allocate(stream.length + 1);
                while (connection.read(got) >= 0) {
                  Async.sleep(ofMillis(host.random().nextInt(200)));
                }
                assertThat(got.flip().mismatch(ByteBuffer.wrap(stream))).isEqualTo(-1);
              });
        });
  }

  @Test
  void underEveryFaultAReaderGetsABeginningOfTheStreamAndThenItsEndOrAFailure() {
    byte[] stream = noise(200_000);
    explore(
        100,
        sim -> {
          sim.host(
              "echo",
              host ->
                  Net.listen(
                      ANYWHERE,
                      peer -> {
                        peer.write(stream);
                        if (host.random().nextBoolean()) {
                          peer.abort();
                        }
                      }));
          sim.chaos(ofSeconds(2));
          sim.client(
              "app",
              host -> {
                for (int i = 0; i < 5; i++) {
                  ByteBuffer got = ByteBuffer.allocate(stream.length + 1);
                  try (Connection connection = connect()) {
                    while (connection.read(got) >= 0) {
                      Async.sleep(ofMillis(100));
                    }
                  } catch (IOException failed) {
                    sim.sometimes("it fails in the middle", got.position() > 0);
                  }
                  assertThat(got.flip().mismatch(ByteBuffer.wrap(stream))).isIn(-1, got.limit());
                }
              });
        });
  }

  @Test
  void withNoAcknowledgementsAFewHeartbeatsArriveAndNothingIsAccepted() {
    TreeSet<Integer> counts = new TreeSet<>();
    explore(
        10,
        sim -> {
          AtomicInteger accepted = new AtomicInteger();
          AtomicInteger beats = new AtomicInteger();
          SimHost echo =
              sim.host(
                  "echo",
                  host ->
                      Net.listen(
                          ANYWHERE,
                          peer -> {
                            accepted.incrementAndGet();
                            while (peer.readLine() != null) {
                              beats.incrementAndGet();
                            }
                          }));
          sim.inject(Fault.of(ONE_WAY, echo).at(ofSeconds(1)));
          sim.client(
              "app",
              host -> {
                Connection connection = connect();
                sleepUntil(sim, 2);
                for (int i = 0; i < 100; i++) {
                  connection.write("beat\n");
                  Async.sleep(ofMillis(100));
                }
                counts.add(beats.get());
                assertThatThrownBy(SimFixture::connect).isInstanceOf(IOException.class);
                assertThat(accepted).hasValue(1);
              });
        });
    assertThat(counts).contains(3).allMatch(count -> count >= 3 && count <= 6);
  }

  @Test
  void aConnectGivesUpAfterAboutTwoMinutes() {
    explore(
        10,
        sim -> {
          SimHost echo = echo(sim);
          sim.inject(Fault.of(PARTITION, echo));
          sim.client(
              "app",
              host -> {
                assertThatThrownBy(() -> Net.connect(echo.address(PORT), NO_KEEP_ALIVE))
                    .isInstanceOf(ConnectException.class);
                assertThat(sim.now()).isBetween(ofSeconds(127), ofSeconds(138));
              });
        });
  }

  @Test
  void aSendersTimeOutLeavesTheIdleReaderHalfOpen() {
    explore(
        2,
        sim -> {
          List<String> readerHeard = new ArrayList<>();
          SimHost echo =
              sim.host(
                  "echo",
                  host ->
                      Net.listen(
                          ANYWHERE,
                          NO_KEEP_ALIVE,
                          peer -> {
                            try {
                              readerHeard.add("line " + peer.readLine());
                            } catch (IOException e) {
                              readerHeard.add(e.toString());
                            }
                          }));
          sim.client(
              "app",
              host -> {
                Connection connection = connect();
                sim.inject(Fault.of(PARTITION, echo).lasting(ofMinutes(20)));
                assertThatThrownBy(() -> exchange(connection, "lost"))
                    .isExactlyInstanceOf(IOException.class)
                    .hasMessageContaining("timed out");
                Async.sleep(ofMinutes(30));
                assertThat(readerHeard).isEmpty();
              });
        });
  }

  @Test
  void keepAliveGoesOnFromItsScheduleWhenThePeerVanishes() {
    NetOptions options =
        NetOptions.defaults()
            .withSocketOption(TCP_KEEPIDLE, 10)
            .withSocketOption(TCP_KEEPINTERVAL, 2)
            .withSocketOption(TCP_KEEPCOUNT, 3);
    explore(
        2,
        sim -> {
          SimHost echo = echo(sim);
          sim.inject(Fault.of(POWER_LOSS, echo).at(ofSeconds(95)));
          sim.client(
              "app",
              host -> {
                Connection connection = Net.connect(echo.address(PORT), options);
                assertThatThrownBy(connection::readLine).hasMessageContaining("timed out");
                assertNear(sim, 100 + 3 * 2);
              });
        });
  }

  @Test
  void keepAliveHidesNoDeadlockEvenAfterAFault() {
    SimulationFailure failure =
        failure(
            1,
            sim -> {
              sim.inject(fault(PARTITION, echo(sim), 50, 25));
              sim.client("app", host -> connect().readLine());
            });
    assertThat(failure).hasMessageContaining("Deadlock");
  }

  @Test
  void aWriterBehindAFullWindowLearnsOfAVanishedPeerFromItsProbes() {
    for (boolean comesBack : List.of(true, false)) {
      explore(
          2,
          sim -> {
            Fault loss = Fault.of(POWER_LOSS, deaf(sim)).at(ofSeconds(1));
            sim.inject(comesBack ? loss.lasting(ofSeconds(30)) : loss);
            sim.client(
                "app",
                host -> {
                  Connection connection = connect();
                  assertThatThrownBy(
                          () -> {
                            connection.write(new byte[1 << 20]);
                            connection.flush();
                          })
                      .hasMessageContaining(comesBack ? "reset" : "timed out");
                  assertThat(sim.now().toSeconds())
                      .isBetween(comesBack ? 50L : 900L, comesBack ? 70L : 1300L);
                });
          });
    }
  }

  @Test
  void aKilledHostsKernelSendsItsLastBytesButAPowerLossEndsThat() {
    for (boolean losesPower : List.of(false, true)) {
      explore(
          2,
          sim -> {
            SimHost echo =
                sim.host(
                    "echo",
                    host ->
                        Net.listen(
                            ANYWHERE,
                            peer -> {
                              sleepUntil(sim, 2);
                              peer.write("last words\n");
                              Async.sleep(Timeout.NEVER);
                            }));
            sim.inject(fault(PARTITION, echo, 1, 9));
            sim.inject(fault(KILL, echo, 3, 1));
            if (losesPower) {
              sim.inject(fault(POWER_LOSS, echo, 5, 1));
            }
            sim.client(
                "app",
                host -> {
                  Connection connection = connect();
                  if (losesPower) {
                    assertThatThrownBy(connection::readLine).hasMessageContaining("reset");
                    assertNear(sim, 60);
                  } else {
                    assertThat(connection.readLine()).isEqualTo("last words");
                  }
                });
          });
    }
  }

  @Test
  void anAbortDiscardsWhatTheCongestionWindowHasHeldBack() {
    explore(
        2,
        sim -> {
          sim.host(
              "echo",
              host ->
                  Net.listen(
                      ANYWHERE,
                      peer -> {
                        peer.write(new byte[60_000]);
                        peer.flush();
                        peer.abort();
                      }));
          sim.client(
              "app",
              host -> {
                Connection connection = connect();
                ByteBuffer got = ByteBuffer.allocate(60_000);
                assertThatThrownBy(
                        () -> {
                          while (connection.read(got) > 0) {
                            Async.yieldNow();
                          }
                        })
                    .hasMessageContaining("reset");
                assertThat(got.position()).isEqualTo(14_480);
              });
        });
  }

  @Test
  void closingWaitsUntilThePeerHasAcknowledgedTheKernelsBuffer() {
    explore(
        3,
        sim -> {
          SimHost echo =
              sim.host("echo", host -> Net.listen(ANYWHERE, peer -> peer.readExactly(40_000)));
          sim.inject(fault(ONE_WAY, echo, 1, 4));
          sim.client(
              "app",
              host -> {
                Connection connection = connect();
                sleepUntil(sim, 2);
                connection.write(new byte[40_000]);
                connection.close();
                connection.closed().await();
                assertThat(sim.now()).isBetween(ofSeconds(5), ofSeconds(10));
              });
        });
  }
}
