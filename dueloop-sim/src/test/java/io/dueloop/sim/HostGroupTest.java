package io.dueloop.sim;

import static io.dueloop.sim.Fault.Kind.KILL;
import static io.dueloop.sim.Fault.Kind.PAUSE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.dueloop.EventLoop;
import io.dueloop.LoopGroup;
import io.dueloop.TaskThreads;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.NetOptions;
import io.dueloop.net.Server;
import io.dueloop.sync.SharedQueue;
import io.dueloop.task.Async;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Several loops on one host. */
@ParameterizedClass(name = "{0}")
@MethodSource("kinds")
@SuppressWarnings("FutureReturnValueIgnored") // A failure that nobody awaits fails the run.
class HostGroupTest extends SimFixture {
  HostGroupTest(TaskThreads threads) {
    super(threads);
  }

  private void onClient(int seeds, Simulation.Program main) {
    explore(seeds, sim -> sim.client("app", main));
  }

  /** Answers each line with the name of the loop that serves it. */
  private static void serveOnAGroup() throws Exception {
    try (LoopGroup group = LoopGroup.start()) {
      Server server =
          Net.listen(
              group,
              ANYWHERE,
              NetOptions.defaults(),
              peer -> {
                while (peer.readLine() != null) {
                  peer.write(EventLoop.current().name() + "\n");
                }
              });
      server.serveForever();
    }
  }

  /** Starts a task on each loop that takes a second over its clean-up. */
  private static void startSlowToEnd(LoopGroup group, List<String> seen) {
    for (EventLoop loop : group.loops()) {
      Async.submit(
          loop,
          () -> {
            try {
              Async.sleep(ofDays(1));
            } finally {
              Async.sleep(ofSeconds(1));
              seen.add("ended");
            }
          });
    }
  }

  @Test
  void aServerDealsItsConnectionsToFourLoops() {
    explore(
        5,
        sim -> {
          sim.host("echo", host -> serveOnAGroup());
          sim.client(
              "user",
              host -> {
                Set<String> names = new HashSet<>();
                for (int i = 0; i < 4; i++) {
                  try (Connection connection = connect()) {
                    names.add(exchange(connection, "who"));
                  }
                }
                assertThat(names)
                    .containsExactlyInAnyOrder("echo-1-1", "echo-1-2", "echo-1-3", "echo-1-4");
              });
        });
  }

  @Test
  void aSharedQueueCarriesEachItemOnce() {
    onClient(
        10,
        host -> {
          SharedQueue<Integer> queue = new SharedQueue<>(2);
          List<Integer> taken = new ArrayList<>();
          try (LoopGroup group = LoopGroup.start()) {
            for (int i = 0; i < 4; i++) {
              int first = 10 * i;
              Async.submit(
                  group.next(), () -> IntStream.range(first, first + 10).forEach(queue::put));
            }
            while (taken.size() < 40) {
              taken.add(Async.await(Async.submit(group.next(), () -> queue.take())));
            }
          }
          assertThat(taken)
              .containsExactlyInAnyOrderElementsOf(IntStream.range(0, 40).boxed().toList());
        });
  }

  @Test
  void aLoopRefusesCallsFromAnotherAsInProduction() {
    onClient(
        1,
        host -> {
          EventLoop main = EventLoop.current();
          try (EventLoop other = EventLoop.create().start()) {
            assertThat(other.taskThreads()).isEqualTo(threads);
            assertThatThrownBy(() -> other.callSoon(() -> {})).hasMessageContaining("belongs to");
            Async.await(
                CompletableFuture.runAsync(
                    () ->
                        assertThatThrownBy(() -> main.callSoon(() -> {}))
                            .hasMessageContaining("belongs to"),
                    other));
          }
        });
  }

  @Test
  void aStoppedLoopKeepsItsWorkForItsNextStart() {
    onClient(
        3,
        host -> {
          try (EventLoop other = EventLoop.create().start()) {
            other.stop();
            Async.sleep(ofSeconds(1));
            CompletableFuture<String> answer = Async.submit(other, () -> "done");
            Async.sleep(ofSeconds(1));
            assertThat(answer).isNotDone();
            other.start();
            assertThat(Async.await(answer)).isEqualTo("done");
          }
        });
  }

  @Test
  void closeBlocksItsLoopWhileAllEndTogether() {
    explore(
        5,
        sim ->
            sim.client(
                "app",
                host -> {
                  List<String> seen = new ArrayList<>();
                  LoopGroup group = LoopGroup.start(2, EventLoop.builder());
                  startSlowToEnd(group, seen);
                  sleepUntil(sim, 1);
                  EventLoop.current().callLater(ofMillis(500), () -> seen.add("timer"));
                  assertThat(group.close(ofSeconds(5))).isTrue();
                  assertNear(sim, 2);
                  assertThat(seen).startsWith("ended", "ended");
                  assertThatThrownBy(() -> group.next().execute(() -> {}))
                      .isInstanceOf(RejectedExecutionException.class);
                }));
  }

  @Test
  void closeWorksInToThreadAndInACallback() {
    explore(
        3,
        sim ->
            sim.client(
                "app",
                host -> {
                  List<String> seen = new ArrayList<>();
                  LoopGroup first = LoopGroup.start();
                  LoopGroup second = LoopGroup.start();
                  startSlowToEnd(first, seen);
                  startSlowToEnd(second, seen);
                  sleepUntil(sim, 1);
                  assertThat(Async.toThread(() -> first.close(ofSeconds(5)))).isTrue();
                  assertThat(seen).hasSize(4);
                  assertNear(sim, 2);
                  CompletableFuture<Boolean> inTime =
                      CompletableFuture.supplyAsync(
                          () -> second.close(ofSeconds(3)), EventLoop.current());
                  assertThat(Async.await(inTime)).isTrue();
                  assertThat(seen).hasSize(8);
                  assertNear(sim, 3);
                }));
  }

  @Test
  void aCloseInToThreadReturnsThoughAnotherHostEndsMeanwhile() {
    explore(
        2,
        sim -> {
          sim.host("quitter", host -> EventLoop.current().callLater(ofMillis(1500), host::exit));
          sim.client(
              "app",
              host -> {
                LoopGroup group = LoopGroup.start();
                startSlowToEnd(group, new ArrayList<>());
                sleepUntil(sim, 1);
                assertThat(Async.toThread(() -> group.close(ofSeconds(5)))).isTrue();
                assertNear(sim, 2);
              });
        });
  }

  @Test
  void aLargeBatchOfHandOffsKeepsItsOrderAndTakesLittleTime() {
    explore(
        5,
        sim ->
            sim.client(
                "app",
                host -> {
                  List<Integer> run = new ArrayList<>();
                  try (LoopGroup group = LoopGroup.start()) {
                    EventLoop loop = group.next();
                    IntStream.range(0, 20_000).forEach(i -> loop.execute(() -> run.add(i)));
                    Async.await(Async.submit(loop, () -> {}));
                  }
                  assertThat(run).hasSize(20_000).isSorted();
                  assertNear(sim, 0);
                }));
  }

  @Test
  void aTaskThatOutlastsTheGraceFailsTheRunWhenThatEnds() {
    Simulation.Program main =
        host -> {
          LoopGroup group = LoopGroup.start();
          Async.submit(group.next(), () -> Async.uncancellable(() -> Async.sleep(ofDays(1))));
          Async.sleep(ofSeconds(1));
          group.close(ofSeconds(3));
        };
    assertThat(failure(1, sim -> sim.client("app", main)))
        .hasMessageContainingAll("The grace period of close ran out", "at 4.0");
  }

  @Test
  void aServerShutsDownGracefully() {
    explore(
        5,
        sim -> {
          List<String> seen = new ArrayList<>();
          sim.host(
              "echo",
              host -> {
                try (LoopGroup group = LoopGroup.start()) {
                  Server server =
                      Net.listen(
                          group,
                          ANYWHERE,
                          NetOptions.defaults(),
                          peer -> {
                            Async.sleep(ofSeconds(2));
                            peer.write("late\n");
                          });
                  Async.timeoutOrElse(
                      ofSeconds(1), () -> server.serveForever(ofSeconds(5)), () -> {});
                }
                seen.add("closed");
              });
          sim.client(
              "user",
              host -> {
                try (Connection connection = connect()) {
                  assertThat(connection.readLine()).isEqualTo("late");
                }
                sleepUntil(sim, 3);
                assertThat(seen).containsExactly("closed");
                assertThatThrownBy(SimFixture::connect).isInstanceOf(IOException.class);
              });
        });
  }

  @Test
  void allLoopsPauseTogether() {
    explore(
        3,
        sim -> {
          AtomicInteger beats = new AtomicInteger();
          SimHost app =
              sim.host(
                  "app",
                  host -> {
                    for (EventLoop loop : LoopGroup.start().loops()) {
                      loop.execute(() -> loop.callLater(ofSeconds(2), beats::incrementAndGet));
                    }
                  });
          sim.inject(fault(PAUSE, app, 1, 3));
          sim.client(
              "user",
              host -> {
                sleepUntil(sim, 3.9);
                assertThat(beats).hasValue(0);
                sleepUntil(sim, 4.1);
                assertThat(beats).hasValue(4);
              });
        });
  }

  @Test
  void anExitOnAnyLoopEndsAllWithNoFinally() {
    explore(
        4,
        sim -> {
          List<String> seen = new ArrayList<>();
          SimHost app =
              sim.host(
                  "app",
                  host -> {
                    int boot = host.boots();
                    try (LoopGroup group = LoopGroup.start()) {
                      startSlowToEnd(group, seen);
                      Async.sleep(ofSeconds(1));
                      EventLoop loop = group.next();
                      switch (boot) {
                        case 1 -> Async.await(Async.submit(loop, () -> host.exit()));
                        case 2 -> Async.await(CompletableFuture.runAsync(host::exit, loop));
                        case 3 -> loop.execute(() -> loop.callLater(ofMillis(500), host::exit));
                        case 4 -> {
                          loop.execute(() -> loop.callLater(ofMillis(500), host::exit));
                          Async.toThread(() -> group.close());
                        }
                        default -> Async.sleep(ofDays(1));
                      }
                    } finally {
                      seen.add("main");
                    }
                  });
          sim.client(
              "user",
              host -> {
                sleepUntil(sim, 20);
                assertThat(app.boots()).isEqualTo(5);
                assertThat(seen).isEmpty();
              });
        });
  }

  @Test
  void aServerOnAGroupAnswersOnceAnyChaosIsOver() {
    explore(
        40,
        sim -> {
          sim.chaos(ofSeconds(3));
          sim.host(
              "echo",
              host -> {
                try (LoopGroup group = LoopGroup.start()) {
                  Async.submit(
                      group.next(),
                      () ->
                          Async.every(
                              ofMillis(200),
                              () -> Files.writeString(host.disk().resolve("beat"), "text")));
                  Net.listen(group, ANYWHERE, NetOptions.defaults(), peer -> peer.transferTo(peer))
                      .serveForever();
                }
              });
          sim.client(
              "user",
              host -> {
                sim.awaitCalm();
                Async.sleep(ofSeconds(5));
                for (int i = 0; i < 4; i++) {
                  try (Connection connection = connect()) {
                    assertThat(exchange(connection, "hello")).isEqualTo("hello");
                  }
                }
              });
        });
  }

  @Test
  void aCrashAtADiskCallOfAnyLoopRunsNoFinally() {
    explore(
        30,
        sim -> {
          List<String> seen = new ArrayList<>();
          sim.chaos(ofSeconds(3), KILL);
          sim.host(
              "app",
              host -> {
                for (EventLoop loop : LoopGroup.start(2, EventLoop.builder()).loops()) {
                  Async.submit(
                      loop,
                      () -> {
                        // Not a stream, in whose monitor Java 21 cannot hold a task still.
                        Path path = host.disk().resolve(loop.name());
                        try (FileChannel file = FileChannel.open(path, CREATE, WRITE)) {
                          while (true) {
                            file.write(ByteBuffer.allocate(4));
                            Async.sleep(ofMillis(300));
                          }
                        } finally {
                          seen.add("finally");
                        }
                      });
                }
                sim.sometimes("it boots again", host.boots() > 1);
              });
          sim.always("no finally has run", seen::isEmpty);
          sim.client("user", host -> sim.awaitCalm());
        });
  }

  /** Two buyers come at about the same time, and the last ticket is checked before a hand-off. */
  private static void ticketShop(Simulation sim) {
    AtomicInteger tickets = new AtomicInteger(1);
    sim.always("no ticket is sold twice", () -> tickets.get() >= 0);
    sim.host(
        "echo",
        host -> {
          LoopGroup group = LoopGroup.start();
          EventLoop main = EventLoop.current();
          Net.listen(
              group,
              ANYWHERE,
              NetOptions.defaults(),
              peer -> {
                if (tickets.get() > 0) {
                  Async.await(Async.submit(main, () -> tickets.decrementAndGet()));
                }
              });
        });
    for (int buyer = 0; buyer < 2; buyer++) {
      sim.client(
          "buyer" + buyer,
          host -> {
            Async.sleep(ofMillis(host.random().nextInt(20)));
            try (Connection connection = connect()) {
              connection.readLine();
            }
          });
    }
  }

  @Test
  void aRaceAroundAHandOffIsFoundAndRepeatsOnEachKindOfThread() {
    SimulationFailure found = failure(300, HostGroupTest::ticketShop);
    assertThat(found).hasMessageContaining("no ticket is sold twice");
    for (TaskThreads kind : kinds()) {
      Simulation.Scenario scenario =
          sim -> {
            sim.configure(loop -> loop.taskThreads(kind));
            ticketShop(sim);
          };
      SimulationFailure again =
          catchThrowableOfType(
              SimulationFailure.class, () -> Simulation.replay(found.token(), scenario));
      assertThat(again.token()).isEqualTo(found.token());
    }
  }

  @Test
  void twoLoopsInterleaveTheirCallbacksInEveryOrder() {
    Set<String> orders = new HashSet<>();
    onClient(
        300,
        host -> {
          StringBuilder order = new StringBuilder();
          try (LoopGroup group = LoopGroup.start(2, EventLoop.builder())) {
            for (String letters : List.of("ab", "xy")) {
              EventLoop loop = group.next();
              letters.chars().forEach(letter -> loop.execute(() -> order.append((char) letter)));
            }
            Async.sleep(ofSeconds(1));
          }
          orders.add(order.toString());
        });
    assertThat(orders).containsExactlyInAnyOrder("abxy", "axby", "axyb", "xaby", "xayb", "xyab");
  }

  @Test
  void anUncaughtFailureOnAnyLoopFailsTheRun() {
    Simulation.Program main =
        host -> LoopGroup.start().next().execute(() -> Integer.parseInt("many"));
    assertThat(failure(1, sim -> sim.host("app", main))).hasMessageContaining("many");
  }

  @Test
  void aDeadlockListsTheTasksOfAllLoops() {
    Simulation.Program main =
        host -> {
          SharedQueue<String> empty = new SharedQueue<>(1);
          Async.await(Async.submit(LoopGroup.start().next(), () -> empty.take()));
        };
    assertThat(failure(1, sim -> sim.client("app", main)))
        .hasMessageContainingAll(
            "Deadlock", "On host 'app', task", "On host 'app', loop 'app-1-1'");
  }

  @Test
  @Tag("slow")
  void aThousandRunsLeaveNoLoopBehind() {
    List<WeakReference<EventLoop>> loops = new ArrayList<>();
    explore(
        1_000,
        sim -> {
          sim.host(
              "app",
              host -> {
                try (LoopGroup group = LoopGroup.start(2, EventLoop.builder())) {
                  EventLoop loop = group.next();
                  loops.add(new WeakReference<>(loop));
                  Async.await(Async.submit(loop, () -> Async.sleep(ofDays(1))));
                }
              });
          sim.client("user", host -> Async.sleep(ofSeconds(1)));
        });
    System.gc();
    assertThat(loops).hasSizeGreaterThanOrEqualTo(1_000);
    assertThat(loops.stream().filter(loop -> loop.get() != null)).hasSizeLessThan(20);
  }
}
