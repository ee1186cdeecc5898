package io.dueloop.sim;

import static io.dueloop.sim.Fault.Kind.CLOCK_SKEW;
import static io.dueloop.sim.Fault.Kind.HANG_UP;
import static io.dueloop.sim.Fault.Kind.KILL;
import static io.dueloop.sim.Fault.Kind.LOSS;
import static io.dueloop.sim.Fault.Kind.ONE_WAY;
import static io.dueloop.sim.Fault.Kind.PARTITION;
import static io.dueloop.sim.Fault.Kind.PAUSE;
import static io.dueloop.sim.Fault.Kind.POWER_LOSS;
import static io.dueloop.sim.Fault.Kind.RESET;
import static io.dueloop.sim.Fault.Kind.SLOW;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.UdpSocket;
import io.dueloop.task.Async;
import io.dueloop.task.Timeout;
import io.dueloop.testing.OnFastestKind;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What each kind of fault does, when scripted. */
@OnFastestKind
class FaultKindsTest extends SimFixture {
  FaultKindsTest(TaskThreads threads) {
    super(threads);
  }

  @Test
  void aPartitionInTheMiddleOfAStreamLosesAndRepeatsNothing() {
    byte[] stream = noise(1 << 20);
    explore(
        3,
        sim -> {
          SimHost echo = echo(sim);
          sim.client(
              "app",
              host -> {
                Connection connection = connect();
                Async.spawn(() -> connection.write(stream));
                ByteBuffer got =
                    ByteBuffer.allocate(stream.length).put(connection.readExactly(300_000));
                sim.inject(Fault.of(PARTITION, echo).lasting(ofSeconds(60)));
                got.put(connection.readExactly(got.remaining()));
                assertThat(sim.now()).isGreaterThan(ofSeconds(60));
                assertThat(Arrays.equals(got.array(), stream)).isTrue();
              });
        });
  }

  @Test
  void aConnectWaitsForAPartitionToEndAndOverlappingOnesHealWithTheLast() {
    explore(
        3,
        sim -> {
          SimHost echo = echo(sim);
          sim.inject(fault(PARTITION, echo, 0, 4));
          sim.inject(fault(PARTITION, echo, 1, 1));
          sim.inject(fault(PARTITION, echo, 3, 4));
          sim.client(
              "app",
              host -> {
                connect();
                assertThat(sim.now())
                    .as("the retry after 7 s")
                    .isBetween(ofSeconds(7), ofMillis(7400));
              });
        });
  }

  @Test
  void bytesThatAreUnacknowledgedForAboutSixteenMinutesFailTheirConnection() {
    explore(
        1,
        sim -> {
          SimHost echo = echo(sim);
          sim.client(
              "app",
              host -> {
                Connection connection = connect();
                sim.inject(Fault.of(PARTITION, echo));
                assertThatThrownBy(() -> exchange(connection, "lost"))
                    .hasMessageContaining("timed out");
                assertThat(sim.now()).isBetween(ofSeconds(924), ofSeconds(1050));
              });
        });
  }

  @Test
  void aOneWayFaultHoldsOnlyWhatItsHostSends() {
    explore(
        3,
        sim -> {
          SimHost echo =
              sim.host(
                  "echo",
                  host ->
                      Net.listen(
                          ANYWHERE,
                          peer -> {
                            peer.readLine();
                            peer.write(sim.now().toSeconds() + "\n");
                          }));
          sim.inject(fault(ONE_WAY, echo, 1, 9));
          sim.client(
              "app",
              host -> {
                Connection connection = connect();
                sleepUntil(sim, 2);
                assertEquals("2", exchange(connection, "when did this arrive?"));
                assertThat(sim.now()).as("the sixth retry").isBetween(ofSeconds(14), ofSeconds(20));
              });
        });
  }

  @Test
  void slownessAndLossOnlyDelayTcp() {
    for (Fault.Kind kind : List.of(SLOW, LOSS)) {
      explore(
          3,
          sim -> {
            sim.latency(ofMillis(1), ofMillis(1));
            sim.inject(Fault.of(kind, echo(sim)));
            sim.client(
                "app",
                host -> {
                  Connection connection = connect();
                  for (int i = 0; i < 50; i++) {
                    assertEquals("line " + i, exchange(connection, "line " + i));
                  }
                  assertThat(sim.now()).isGreaterThan(ofMillis(400));
                });
          });
    }
  }

  @Test
  void lossAndPartitionsDropDatagrams() {
    for (Fault.Kind kind : List.of(LOSS, PARTITION)) {
      explore(
          2,
          sim -> {
            AtomicInteger got = new AtomicInteger();
            SimHost server =
                sim.host(
                    "udp",
                    host ->
                        UdpSocket.bind(ANYWHERE)
                            .onReceive((data, sender) -> got.incrementAndGet()));
            sim.inject(fault(kind, server, 0, 1));
            sim.client(
                "app",
                host -> {
                  UdpSocket socket = UdpSocket.bind(new InetSocketAddress(0));
                  for (int i = 0; i < 250; i++) {
                    socket.send(ByteBuffer.allocate(1), server.address(PORT));
                  }
                  Async.sleep(ofSeconds(2));
                  assertThat(got.get()).isBetween(kind == LOSS ? 50 : 0, kind == LOSS ? 240 : 0);
                });
          });
    }
  }

  @Test
  void aResetFailsBothEndsAndAHangUpEndsBothCleanly() {
    for (Fault.Kind kind : List.of(RESET, HANG_UP)) {
      explore(
          3,
          sim -> {
            List<Object> serverSaw = new ArrayList<>();
            SimHost echo =
                sim.host("echo", host -> Net.listen(ANYWHERE, peer -> serverSaw.add(endOf(peer))));
            sim.inject(Fault.of(kind, echo).at(ofSeconds(1)));
            sim.client(
                "app",
                host -> {
                  String expected = kind == RESET ? "Connection reset" : "clean";
                  assertEquals(expected, endOf(connect()));
                  sim.awaitCalm();
                  connect();
                  assertThat(serverSaw).containsExactly(expected);
                });
          });
    }
  }

  private static String endOf(Connection connection) {
    try {
      return connection.readLine() == null ? "clean" : "data";
    } catch (IOException e) {
      return e.getMessage();
    }
  }

  @Test
  void nobodySeesTheFinallyOfAKilledHost() {
    explore(
        3,
        sim -> {
          List<String> shared = new ArrayList<>();
          SimHost victim =
              sim.host(
                  "echo",
                  host ->
                      Net.listen(
                          ANYWHERE,
                          peer -> {
                            try {
                              Async.sleep(Timeout.NEVER);
                            } finally {
                              shared.add("finally");
                              Async.spawn(() -> shared.add("spawned"));
                              peer.write("last words\n");
                            }
                          }));
          sim.inject(fault(KILL, victim, 1, 2));
          sim.always("nothing of the finally shows", shared::isEmpty);
          sim.client(
              "app",
              host -> {
                assertEquals("clean", endOf(connect()));
                assertThat(victim.isUp()).isFalse();
                assertThatThrownBy(SimFixture::connect).hasMessageContaining("refused");
                sim.awaitCalm();
                assertNear(sim, 3);
                assertThat(victim.isUp()).isTrue();
                connect();
              });
        });
  }

  @Test
  void aPowerLossIsSilentAndAfterTheBootOldConnectionsAreReset() {
    explore(
        3,
        sim -> {
          sim.inject(fault(POWER_LOSS, echo(sim), 1, 2));
          sim.client(
              "app",
              host -> {
                Connection early = connect();
                Connection late = connect();
                sleepUntil(sim, 2);
                assertThatThrownBy(() -> exchange(early, "anybody?")).hasMessageContaining("reset");
                assertThat(sim.now())
                    .as("the first retry after the boot")
                    .isBetween(ofSeconds(3), ofMillis(4200));
                assertEquals(
                    "silence", Async.timeoutOrElse(ofSeconds(50), late::readLine, () -> "silence"));
                assertThatThrownBy(() -> exchange(late, "anybody?")).hasMessageContaining("reset");
                assertEquals("again", exchange(connect(), "again"));
              });
        });
  }

  @Test
  void overlappingCrashesBootTheHostOnceWhenTheLastEnds() {
    explore(
        2,
        sim -> {
          List<Long> boots = new ArrayList<>();
          SimHost db = sim.host("db", host -> boots.add(sim.now().toSeconds()));
          sim.inject(fault(KILL, db, 1, 5));
          sim.inject(fault(POWER_LOSS, db, 2, 1));
          sim.inject(fault(KILL, db, 4, 4));
          sim.inject(fault(PAUSE, db, 7, 3));
          sim.client(
              "app",
              host -> {
                sleepUntil(sim, 20);
                assertThat(boots).containsExactly(0L, 10L);
              });
        });
  }

  @Test
  void aPausedHostAcceptsAndItsTimersFireLateInOrder() {
    explore(
        3,
        sim -> {
          List<String> fired = new ArrayList<>();
          SimHost paused =
              sim.host(
                  "echo",
                  host -> {
                    Net.listen(ANYWHERE, peer -> peer.transferTo(peer));
                    for (int second : List.of(3, 2)) {
                      EventLoop.current()
                          .callLater(
                              ofSeconds(second),
                              () -> fired.add(second + "@" + sim.now().toSeconds()));
                    }
                  });
          sim.inject(fault(PAUSE, paused, 1, 4));
          sim.client(
              "app",
              host -> {
                sleepUntil(sim, 2);
                Connection connection = connect();
                assertNear(sim, 2);
                assertEquals("late", exchange(connection, "late"));
                assertNear(sim, 5);
                assertThat(fired).containsExactly("2@5", "3@5");
              });
        });
  }

  @Test
  void skewStepsTheWallClockAndChangesTheRateOfALoopThatNeverGoesBack() {
    explore(
        12,
        sim -> {
          SimHost app =
              sim.client(
                  "app",
                  host -> {
                    EventLoop loop = EventLoop.current();
                    Instant start = host.clock().instant();
                    long[] last = {0};
                    sim.always(
                        "its time never goes back", () -> last[0] <= (last[0] = loop.time()));
                    Async.sleep(ofSeconds(50));
                    Duration wall =
                        Duration.between(start, host.clock().instant()).minus(sim.now());
                    sim.sometimes("ahead", wall.toMillis() > 0);
                    sim.sometimes("behind", wall.toMillis() < 0);
                    sim.sometimes("fast", sim.now().toMillis() < 49_900);
                    sim.sometimes("slow", sim.now().toMillis() > 50_100);
                    assertThat(loop.time()).isBetween(50_000_000_000L, 50_001_000_000L);
                    sim.awaitCalm();
                    assertThat(
                            Duration.between(start, host.clock().instant()).minus(sim.now()).abs())
                        .isLessThan(ofMillis(1));
                  });
          sim.inject(fault(CLOCK_SKEW, app, 1, 99));
        });
  }

  @Test
  void blockingCallsRunLaterInOrderAndNotAtAllAfterACrash() {
    explore(
        5,
        sim -> {
          List<Integer> ran = new ArrayList<>();
          sim.host(
              "db",
              host -> {
                Async.gather(
                    IntStream.range(0, 5)
                        .mapToObj(i -> Async.spawn(() -> Async.toThread(() -> ran.add(i))))
                        .toList());
                sim.inject(Fault.of(KILL, host));
                Async.toThread(() -> ran.add(-1));
              });
          sim.client(
              "app",
              host -> {
                Async.sleep(ofSeconds(1));
                assertThat(ran).containsExactly(0, 1, 2, 3, 4);
              });
        });
  }

  @Test
  void aTaskThatOnlyYieldsLetsTimePassAndOthersRun() {
    explore(
        1,
        sim -> {
          sim.host(
              "busy",
              host -> {
                while (host.isUp()) {
                  Async.yieldNow();
                }
              });
          echo(sim);
          sim.client(
              "app",
              host -> {
                Async.sleep(ofMillis(100));
                assertEquals("ping", exchange(connect(), "ping"));
              });
        });
  }
}
