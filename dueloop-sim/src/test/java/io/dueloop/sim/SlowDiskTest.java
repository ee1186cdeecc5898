package io.dueloop.sim;

import static io.dueloop.sim.Fault.Kind.DISK_SLOW;
import static io.dueloop.sim.Fault.Kind.KILL;
import static io.dueloop.sim.Fault.Kind.POWER_LOSS;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.sim.internal.fault.FaultSpec;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the clocks, the other tasks and the peers see of a disk call that takes long. */
class SlowDiskTest extends SimFixture {
  private interface Use {
    void of(SimHost host, FileChannel log) throws Exception;
  }

  /** Its first boot gets a log with one unforced byte, and each call from 1 s on takes 3 s. */
  private static SimHost slowHost(Simulation sim, Use use) throws IOException {
    SimHost db =
        sim.host(
            "db",
            host -> {
              if (host.boots() == 1) {
                FileChannel log = FileChannel.open(host.disk().resolve("log"), WRITE);
                log.write(ByteBuffer.allocate(1));
                use.of(host, log);
              }
            });
    Files.createFile(db.disk().resolve("log"));
    sim.inject(fault(DISK_SLOW, db, 1, 20).by(ofSeconds(3)));
    return db;
  }

  @Test
  void onTheLoopTheWholeHostWaitsAndWhatItSendsLeavesLate() {
    explore(
        10,
        sim -> {
          slowHost(
              sim,
              (host, log) ->
                  Net.listen(
                      ANYWHERE,
                      peer -> {
                        sleepUntil(sim, 2);
                        Task<Long> timer =
                            Async.spawn(
                                () -> {
                                  Async.sleep(ofMillis(100));
                                  return sim.now().toSeconds();
                                });
                        Async.yieldNow();
                        log.force(true);
                        assertNear(sim, 5);
                        peer.write("forced\n");
                        peer.write(timer.await() + "\n");
                      }));
          sim.client(
              "app",
              host -> {
                Connection db = Net.connect("db", PORT);
                assertThat(db.readLine()).isEqualTo("forced");
                assertNear(sim, 5);
                assertThat(db.readLine()).isEqualTo("5");
              });
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDatagramOfTheSameStepLeavesAfterTheWaitOrNeverIfTheHostCrashes(boolean crashes) {
    explore(
        10,
        sim -> {
          List<SimHost> app = new ArrayList<>();
          SimHost db =
              slowHost(
                  sim,
                  (host, log) -> {
                    DatagramChannel out = SocketDifferentialTest.sockets().openDatagramChannel();
                    out.configureBlocking(false);
                    sleepUntil(sim, 2);
                    log.force(true);
                    for (int i = 0; i < 5; i++) { // A link may lose one.
                      out.send(ByteBuffer.allocate(1), app.get(0).address(PORT));
                    }
                  });
          sim.client(
              "app",
              host -> {
                app.add(host);
                DatagramChannel in = SocketDifferentialTest.sockets().openDatagramChannel();
                in.bind(ANYWHERE).configureBlocking(false);
                sleepUntil(sim, 4.9);
                assertThat(in.receive(ByteBuffer.allocate(1))).isNull();
                if (crashes) {
                  sim.inject(Fault.of(KILL, db).lasting(ofMillis(10)));
                }
                sleepUntil(sim, 5.2);
                assertThat(in.receive(ByteBuffer.allocate(1)) == null).isEqualTo(crashes);
              });
        });
  }

  @Test
  void inToThreadOnlyThatCallAndItsExecutorWait() {
    List<String> order = new ArrayList<>();
    explore(
        1,
        sim ->
            slowHost(
                sim,
                (host, log) -> {
                  order.clear();
                  sleepUntil(sim, 2);
                  Executor serial = Runnable::run;
                  List<Task<Boolean>> calls = new ArrayList<>();
                  for (String name : List.of("slow", "behind", "pooled slow", "pooled")) {
                    Executor executor = name.startsWith("pooled") ? null : serial;
                    calls.add(
                        Async.spawn(
                            () -> {
                              call(executor, name.endsWith("slow") ? log : null);
                              return order.add(name + " " + sim.now().toSeconds());
                            }));
                    Async.sleep(ofMillis(100));
                  }
                  for (Task<Boolean> call : calls) {
                    call.await();
                  }
                  assertThatThrownBy(() -> Async.timeout(ofSeconds(1), () -> call(null, log)))
                      .isInstanceOf(TimeoutException.class);
                  order.add("time-out " + sim.now().toSeconds());
                }));
    assertThat(order)
        .containsExactly("pooled 2", "slow 5", "behind 5", "pooled slow 5", "time-out 6");
  }

  private static void call(@Nullable Executor executor, @Nullable FileChannel log)
      throws IOException {
    if (executor == null) {
      Async.toThread(() -> force(log));
    } else {
      Async.toThread(executor, () -> force(log));
    }
  }

  private static void force(@Nullable FileChannel log) throws IOException {
    if (log != null) {
      log.force(true);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLossOfPowerDuringAForceHidesItsEndAndMayLoseTheWrite(boolean inThread) {
    Set<Long> sizes = new HashSet<>();
    explore(
        30,
        sim -> {
          boolean[] returned = {false};
          SimHost db =
              slowHost(
                  sim,
                  (host, log) -> {
                    sleepUntil(sim, 2);
                    if (inThread) {
                      call(null, log);
                    } else {
                      log.force(true);
                    }
                    returned[0] = true;
                  });
          sim.inject(fault(POWER_LOSS, db, 3, 1));
          sim.always("the force never returns", () -> !returned[0]);
          sim.client(
              "app",
              host -> {
                sim.awaitCalm();
                assertThat(db.boots()).isEqualTo(2);
                sizes.add(Files.size(db.disk().resolve("log")));
              });
        });
    assertThat(sizes).containsExactlyInAnyOrder(0L, 1L);
  }

  @Test
  void aCrashThatComesUnforeseenDropsWhatWasSentAfterTheCall() {
    explore(
        10,
        sim -> {
          SimHost db =
              slowHost(
                  sim,
                  (host, log) ->
                      Net.listen(
                          ANYWHERE,
                          peer -> {
                            sleepUntil(sim, 2);
                            log.force(true);
                            peer.write("forced\n");
                            peer.close();
                          }));
          sim.client(
              "app",
              host -> {
                Connection connection = Net.connect("db", PORT);
                sleepUntil(sim, 3);
                sim.inject(Fault.of(KILL, db).lasting(ofMillis(100)));
                assertThat(connection.readLine()).isNull();
                assertNear(sim, 3);
              });
        });
  }

  @Test
  void aDrawnDelayStrikesTheCallThatItIsAimedAtAndEndsWithItsFault() {
    explore(
        30,
        sim -> {
          sim.host(
              "db",
              host -> {
                for (int i = 0; i < 1_000; i++) {
                  Files.createFile(host.disk().resolve("file" + i));
                  assertThat(sim.now().isZero()).isEqualTo(i < 2);
                }
                assertNear(sim, 1);
              });
          sim.inject(
              new Fault(new FaultSpec(DISK_SLOW, List.of("db"), 0, ofSeconds(1).toNanos(), 3)));
        });
  }

  @Test
  void underChaosWhatWasForcedIsKeptAndCalmIsCalm() {
    explore(
        300,
        sim -> {
          long[] forced = {0};
          SimHost db =
              sim.host(
                  "db",
                  host -> {
                    FileChannel log = FileChannel.open(host.disk().resolve("log"), WRITE);
                    assertThat(log.size()).isGreaterThanOrEqualTo(forced[0]);
                    while (true) {
                      log.write(ByteBuffer.allocate(10), log.size());
                      if (host.random().nextBoolean()) {
                        call(null, log);
                      } else {
                        log.force(true);
                      }
                      forced[0] = log.size();
                      host.note("forced");
                      Async.sleep(ofMillis(200));
                    }
                  });
          Files.createFile(db.disk().resolve("log"));
          sim.chaos(ofSeconds(10), DISK_SLOW, POWER_LOSS, KILL, Fault.Kind.PAUSE);
          sim.client(
              "app",
              host -> {
                sim.awaitCalm();
                long before = forced[0];
                Async.sleep(ofSeconds(1));
                assertThat(forced[0]).isGreaterThan(before);
              });
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anExitComesAfterTheWaitAndAfterWhatWasSentBeforeIt(boolean inThread) {
    explore(
        10,
        sim -> {
          SimHost db =
              slowHost(
                  sim,
                  (host, log) -> {
                    SocketChannel out = SocketDifferentialTest.sockets().openSocketChannel();
                    out.configureBlocking(false);
                    sleepUntil(sim, 0.5);
                    out.connect(new InetSocketAddress(sim.run.network.resolve("app"), PORT));
                    sleepUntil(sim, 2);
                    out.finishConnect();
                    Callable<Integer> last =
                        () -> {
                          log.force(true);
                          out.write(ByteBuffer.wrap(new byte[] {'b', 'y', 'e', '\n'}));
                          host.exit();
                          throw new AssertionError("It has returned.");
                        };
                    Integer unused = inThread ? Async.toThread(last::call) : last.call();
                  });
          sim.client(
              "app",
              host -> {
                List<String> heard = new ArrayList<>();
                Net.listen(ANYWHERE, peer -> heard.add(peer.readLine()));
                sleepUntil(sim, 4.9);
                assertThat(db.isUp()).isTrue();
                assertThat(db.boots()).isEqualTo(1);
                sleepUntil(sim, 6);
                assertThat(db.boots()).isEqualTo(2);
                assertThat(heard).containsExactly("bye");
              });
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noBootFindsThatTheWallClockHasGoneBack(boolean inThread) {
    explore(
        60,
        sim -> {
          Instant[] stored = {Instant.MIN};
          sim.host(
              "db",
              host -> {
                assertThat(host.clock().instant()).isAfterOrEqualTo(stored[0]);
                Callable<Instant> save =
                    () -> {
                      Files.writeString(host.disk().resolve("lease"), "mine");
                      stored[0] = host.clock().instant();
                      return stored[0];
                    };
                EventLoop.current().callLater(ofMillis(1_500), host::exit);
                while (true) {
                  Instant unused = inThread ? Async.toThread(save::call) : save.call();
                  Async.sleep(ofMillis(100));
                }
              });
          sim.atMostDown(1); // So no crash is foreseen.
          sim.chaos(ofSeconds(5), DISK_SLOW, KILL);
          sim.client("app", host -> sim.awaitCalm());
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void faultsThatCodeAsksForAfterAWaitBeginAfterIt(boolean asChaos) {
    explore(
        10,
        sim -> {
          SimHost echo = echo(sim);
          slowHost(
              sim,
              (host, log) -> {
                sleepUntil(sim, 2);
                log.force(true);
                if (asChaos) {
                  sim.chaos(ofSeconds(1), KILL);
                } else {
                  sim.inject(Fault.of(KILL, echo).lasting(ofSeconds(1)));
                }
              });
          sim.client(
              "app",
              host -> {
                sleepUntil(sim, 7);
                assertThat(sim.run.faults.begun)
                    .filteredOn(fault -> fault.kind() == KILL)
                    .isNotEmpty()
                    .allMatch(fault -> fault.start() >= ofSeconds(5).toNanos());
              });
        });
  }
}
