package io.dueloop.sim;

import static io.dueloop.sim.Fault.Kind.CLOCK_SKEW;
import static io.dueloop.sim.Fault.Kind.KILL;
import static io.dueloop.sim.Fault.Kind.PARTITION;
import static io.dueloop.sim.Fault.Kind.PAUSE;
import static io.dueloop.sim.Fault.Kind.POWER_LOSS;
import static io.dueloop.sim.Fault.Kind.SLOW;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import io.dueloop.internal.page.Json;
import io.dueloop.net.Connection;
import io.dueloop.net.ConnectionHandler;
import io.dueloop.net.Net;
import io.dueloop.sim.internal.run.Token;
import io.dueloop.sync.AsyncQueue;
import io.dueloop.task.Action;
import io.dueloop.task.Async;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Verdicts, shrinking, replay, and the check that runs repeat. */
class SearchTest extends SimFixture {
  private static int leftByEarlierRuns;

  /** It fails if, and only if, the counter is killed while the client counts. */
  private static void forgetfulCounter(Simulation sim) {
    sim.host(
        "echo",
        host -> {
          AtomicInteger count = new AtomicInteger();
          Net.listen(ANYWHERE, peer -> peer.write(count.incrementAndGet() + "\n"));
        });
    sim.chaos(ofSeconds(10), KILL, PARTITION, PAUSE, SLOW, CLOCK_SKEW);
    sim.client(
        "app",
        host -> {
          int highest = 0;
          for (int i = 0; i < 30; i++) {
            Async.sleep(ofMillis(400));
            try (Connection connection = connect()) {
              String reply = connection.readLine();
              if (reply != null) {
                assertThat(Integer.parseInt(reply)).as("the count").isGreaterThan(highest);
                highest = Integer.parseInt(reply);
              }
            } catch (IOException down) {
              host.note("down");
            }
          }
        });
  }

  @Test
  void aFailureIsShrunkToTheFaultThatMattersAndItsTokenReplaysIt() throws IOException {
    SimulationFailure failure = failure(100, SearchTest::forgetfulCounter);
    assertThat(failure.faults())
        .singleElement()
        .asString()
        .startsWith("KILL of echo at ")
        .contains(" for 0.001");
    assertThat(failure)
        .hasCauseInstanceOf(AssertionError.class)
        .hasMessageContainingAll(
            "[the count]",
            "SearchTest.java:",
            failure.faults().get(0).toString(),
            "Last events:",
            "@SimTest(replay = \"" + failure.token() + "\")");
    assertThat(failure.getMessage()).containsPattern("echo sends to app:\\d+ \"1\\\\n\"");
    assertThat(Files.readString(failure.diagram())).contains("echo boots", failure.token());
    for (TaskThreads kind : kinds()) {
      SimulationFailure again =
          catchThrowableOfType(
              SimulationFailure.class,
              () ->
                  Simulation.replay(
                      " \"" + failure.token() + "\"\r\n",
                      sim -> {
                        sim.configure(loop -> loop.taskThreads(kind));
                        forgetfulCounter(sim);
                      }));
      assertThat(again.token()).isEqualTo(failure.token());
      assertThat(again.faults()).isEqualTo(failure.faults());
      assertThat(again).message().doesNotContain("differ");
    }
  }

  @Test
  void aReplaySaysSoIfItsEventsDiffer() {
    String token = failure(100, SearchTest::forgetfulCounter).token();
    assertThatThrownBy(
            () ->
                Simulation.replay(
                    token,
                    sim -> {
                      forgetfulCounter(sim);
                      sim.host("new", host -> {});
                    }))
        .hasMessageContaining("events differ from those of the token");
    assertThatThrownBy(() -> Simulation.replay(token, sim -> {}))
        .hasMessageContaining("Use the scenario that");
  }

  @Test
  void aScriptedFaultIsNeverShrunkAndChaosThatAHostPlansIs() {
    Simulation.Scenario scenario =
        sim -> {
          AtomicInteger boots = new AtomicInteger();
          SimHost db = sim.host("db", host -> boots.incrementAndGet());
          sim.inject(fault(SLOW, db, 0, 30));
          sim.always("db boots once", () -> boots.get() < 2);
          sim.client(
              "app",
              host -> {
                Async.sleep(ofSeconds(5));
                sim.chaos(ofSeconds(5), POWER_LOSS);
                sim.awaitCalm();
              });
        };
    SimulationFailure failure = failure(10, scenario);
    assertThat(failure).hasMessageStartingWith("The claim \"db boots once\" is false");
    assertThat(failure.faults()).extracting(Fault::kind).containsExactly(SLOW, POWER_LOSS);
    assertThatThrownBy(() -> Simulation.replay(failure.token(), scenario))
        .hasMessageContaining(failure.token());
  }

  @Test
  void chaosUsesEveryKindEndsInTimeAndNeverCrashesAClient() {
    Set<Fault.Kind> seen = new HashSet<>();
    explore(
        100,
        sim -> {
          sim.chaos(ofSeconds(30));
          sim.host("a", host -> {});
          sim.host("b", host -> {});
          sim.client(
              "app",
              host -> {
                sim.awaitCalm();
                assertThat(sim.now()).isLessThan(ofMillis(30_001));
                sim.run.faults.begun.forEach(fault -> seen.add(fault.kind()));
              });
        });
    assertThat(seen).isEqualTo(EnumSet.range(PARTITION, Fault.Kind.DISK_SLOW));
    assertThat(failure(1, sim -> sim.inject(Fault.of(KILL, sim.client("app", host -> {})))))
        .hasMessageContaining("would crash a client");
  }

  @Test
  void aDeadlockAndALimitNameWhoWaitsAndWhere() {
    Simulation.Program waits = host -> new AsyncQueue<String>().take();
    assertThat(failure(1, sim -> sim.client("app", waits)))
        .hasMessageContainingAll(
            "Deadlock", "On host 'app'", "AsyncQueue.take", "SearchTest.java:");
    assertThat(
            failure(
                1,
                sim -> {
                  sim.limit(ofSeconds(10));
                  sim.host("ticker", host -> EventLoop.current().callEvery(ofSeconds(1), () -> {}));
                  sim.client("app", waits);
                }))
        .hasMessageContainingAll("limit of 10.000000 s", "sim.limit", "On host 'app'");
  }

  @Test
  void aRunWithNoClientThatReachesItsLimitAsksForOne() {
    Simulation.Program ticks = host -> EventLoop.current().callEvery(ofSeconds(600), () -> {});
    assertThat(failure(1, sim -> sim.host("ticker", ticks)))
        .hasMessageContaining("Declare a sim.client");
  }

  @Test
  void whatACallbackAHandlerOrAClaimThrowsFailsTheRun() {
    Error bug = new AssertionError("bug");
    Runnable throwing =
        () -> {
          throw bug;
        };
    List<Simulation.Scenario> scenarios =
        List.of(
            sim -> sim.host("db", host -> EventLoop.current().callSoon(throwing)),
            sim -> {
              sim.host("echo", host -> Net.listen(ANYWHERE, peer -> throwing.run()));
              sim.client("app", host -> connect().readLine());
            },
            sim ->
                sim.client(
                    "app",
                    host ->
                        sim.always(
                            "fine",
                            () -> {
                              throw bug;
                            })),
            sim -> throwing.run());
    scenarios.forEach(scenario -> assertThat(failure(1, scenario)).cause().isSameAs(bug));
  }

  @Test
  void aCollectionDoesNotChangeWhenAnUnawaitedFailureIsReported() {
    Function<Boolean, SimulationFailure> fail =
        collect ->
            failure(
                1,
                sim ->
                    sim.client(
                        "app",
                        host -> {
                          Async.spawn(
                              "careless",
                              (Action<IOException>)
                                  () -> {
                                    throw new IOException("unawaited");
                                  });
                          for (int i = 0; i < 2; i++) {
                            Async.sleep(ofSeconds(1));
                            if (collect) {
                              System.gc();
                            }
                            Async.spawn(() -> host.note("goes on")).await();
                          }
                        }));
    assertThat(fail.apply(true))
        .hasMessageContainingAll("'careless'", "at 0.000", "ended at 2.0")
        .extracting(thrown -> thrown.token())
        .isEqualTo(fail.apply(false).token());
  }

  @Test
  void aTaskThatCatchesEverythingIsNamedAsLeaked() {
    assertThat(
            failure(
                1,
                sim -> {
                  sim.host(
                      "db",
                      host ->
                          Async.spawn(
                              "immortal",
                              () -> {
                                while (sim != null) {
                                  var unused = catchThrowable(() -> Async.sleep(ofHours(2)));
                                }
                              }));
                  sim.client("app", host -> Async.sleep(ofSeconds(1)));
                }))
        .hasMessageContainingAll("leaked", "'immortal'");
  }

  @Test
  void aLimitOnStepsOfNoSecondsIsRefused() {
    withProperty(
        "dueloop.sim.stepSeconds",
        "0",
        () ->
            assertThatThrownBy(() -> explore(1, sim -> {})).hasMessageContaining("Pass 1 or more"));
  }

  @Test
  @Tag("slow")
  void waitingOnALatchForAnotherHostFailsInRealTimeWithTheSeedAndTheStack() {
    withProperty(
        "dueloop.sim.stepSeconds",
        "2",
        () ->
            assertThat(
                    failure(
                        1,
                        sim -> {
                          CountDownLatch latch = new CountDownLatch(1);
                          sim.host("db", host -> latch.await());
                          sim.client("app", host -> latch.countDown());
                        }))
                .hasMessageContainingAll("host 'db' has blocked", "seed 0", "SearchTest.java:")
                .cause()
                .hasStackTraceContaining("CountDownLatch.await"));
  }

  private static void sendAStaticCounter(Connection connection) throws IOException {
    connection.write("request " + leftByEarlierRuns++);
  }

  private static void sendTheTime(Connection connection) throws IOException {
    connection.write("at " + System.nanoTime());
  }

  @Test
  void aRunThatDoesNotRepeatNamesTheLineThatSentTheDifference() {
    Map<String, ConnectionHandler> senders =
        Map.of(
            "sendAStaticCounter",
            SearchTest::sendAStaticCounter,
            "sendTheTime",
            SearchTest::sendTheTime);
    senders.forEach(
        (method, sender) ->
            assertThat(
                    failure(
                        5,
                        sim -> {
                          echo(sim);
                          sim.client(
                              "app",
                              host -> {
                                Connection connection = connect();
                                connection.write("the same each time ");
                                sender.handle(connection);
                                exchange(connection, "");
                              });
                        }))
                .hasMessageStartingWith("The run is not repeatable")
                .message()
                .containsPattern("the next: .*\n\tat \\S*SearchTest." + method));
  }

  @Test
  void aHandOffFromARealThreadFailsAtOnce() {
    assertThat(
            failure(
                1,
                sim ->
                    sim.client(
                        "app",
                        host -> {
                          EventLoop loop = EventLoop.current();
                          Thread real = new Thread(() -> loop.execute(() -> {}), "helper");
                          real.start();
                          real.join();
                          Async.sleep(ofSeconds(1));
                        })))
        .hasMessageContainingAll("Thread 'helper'", "Async.toThread", "at 0.000");
  }

  @Test
  void aClaimThatIsNeverTrueFailsASearchButNotAReplay() {
    Simulation.Scenario scenario =
        sim -> sim.client("app", host -> sim.sometimes("pigs fly", false));
    SimulationFailure failure = failure(7, scenario);
    assertThat(failure).hasMessageContainingAll("7 seeds", "pigs fly");
    assertThat(Simulation.replay(failure.token(), scenario).sometimes())
        .containsEntry("pigs fly", 0);
  }

  private Set<Long> firstDraws(int seeds) {
    Set<Long> draws = new HashSet<>();
    Report report =
        explore(
            seeds,
            sim ->
                sim.client(
                    "app",
                    host -> {
                      draws.add(host.random().nextLong());
                      Async.sleep(ofSeconds(1));
                    }));
    assertThat(report.runs()).isEqualTo(draws.size());
    assertThat(report.virtualTime().toSeconds()).isEqualTo(draws.size());
    return draws;
  }

  @Test
  void shardsShareTheSeedsOutAndPropertiesOverrideThem() {
    Set<Long> all = firstDraws(10);
    List<Long> sharded = new ArrayList<>();
    for (String shard : List.of("1/3", "2/3", " 3 / 3 ")) {
      withProperty("dueloop.sim.shard", shard, () -> sharded.addAll(firstDraws(10)));
    }
    assertThat(sharded).hasSize(10).containsExactlyInAnyOrderElementsOf(all);
    withProperty(
        "dueloop.sim.seeds",
        "4",
        () ->
            withProperty(
                "dueloop.sim.seed",
                "8",
                () -> assertThat(firstDraws(1)).hasSize(4).filteredOn(all::contains).hasSize(2)));
    for (String bad : List.of("0/8", "9/8", "two")) {
      withProperty(
          "dueloop.sim.shard",
          bad,
          () -> assertThatThrownBy(() -> firstDraws(1)).hasMessageContaining("such as 2/8"));
    }
  }

  private static void withProperty(String name, String value, Runnable body) {
    System.setProperty(name, value);
    try {
      body.run();
    } finally {
      System.clearProperty(name);
    }
  }

  @Test
  void aCallOutsideARunNamesTheCure() {
    List<Simulation> leaked = new ArrayList<>();
    explore(
        1,
        sim -> {
          leaked.add(sim);
          echo(sim);
        });
    assertThatThrownBy(leaked.get(0)::now).hasMessageContaining("after its run had ended");
    assertThat(failure(1, Simulation::awaitCalm)).hasMessageContaining("only inside a task");
    assertThat(failure(1, sim -> List.of("db", "DB").forEach(name -> sim.host(name, host -> {}))))
        .hasMessageContaining("a name of its own");
    assertThat(failure(1, sim -> sim.host("\uD83D\uDE00".substring(0, 1), host -> {})))
        .hasMessageContaining("Use whole characters");
  }

  @Test
  void usersTextStaysText() throws IOException {
    SimulationFailure failure =
        failure(
            1,
            sim -> {
              AtomicInteger boots = new AtomicInteger();
              sim.host(
                  "<b>a:b/c,d",
                  host -> host.note("</pre><script>\nforged " + boots.incrementAndGet()));
              sim.chaos(ofSeconds(1), KILL);
              sim.always("one boot", () -> boots.get() < 2);
            });
    assertThat(Files.readString(failure.diagram()))
        .doesNotContain("<script>", "<b>")
        .contains(Json.quote("</pre><script>\\nforged 1"));
    assertThat(Token.parse(failure.token()).faults())
        .singleElement()
        .matches(planned -> planned.fault().hosts().equals(List.of("<b>a:b/c,d")));
  }

  @Test
  void anInterruptEndsASearch() {
    Thread caller = Thread.currentThread();
    assertThatThrownBy(
            () ->
                explore(
                    Integer.MAX_VALUE,
                    sim -> {
                      if (leftByEarlierRuns != -1) {
                        leftByEarlierRuns = -1;
                        caller.interrupt();
                      }
                    }))
        .hasMessageContaining("interrupted");
    assertThat(Thread.interrupted()).isTrue();
  }
}
