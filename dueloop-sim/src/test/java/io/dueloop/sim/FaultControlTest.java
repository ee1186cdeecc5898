package io.dueloop.sim;

import static io.dueloop.sim.Fault.Kind.CLOCK_SKEW;
import static io.dueloop.sim.Fault.Kind.CORRUPT;
import static io.dueloop.sim.Fault.Kind.KILL;
import static io.dueloop.sim.Fault.Kind.ONE_WAY;
import static io.dueloop.sim.Fault.Kind.PARTITION;
import static io.dueloop.sim.Fault.Kind.PAUSE;
import static io.dueloop.sim.Fault.Kind.POWER_LOSS;
import static io.dueloop.sim.Fault.Kind.SLOW;
import static io.dueloop.sim.Fault.Kind.WIPE;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.net.Connection;
import io.dueloop.sim.internal.fault.FaultSpec;
import io.dueloop.sim.internal.run.Token;
import io.dueloop.task.Async;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a scenario can say about its faults, and what chaos makes of that. */
class FaultControlTest extends SimFixture {
  private static List<SimHost> idleHosts(Simulation sim, int count) {
    return IntStream.range(0, count).mapToObj(i -> sim.host("n" + i, host -> {})).toList();
  }

  /** Gives the faults that struck in each of some runs of five servers and a client. */
  private void inspectChaos(
      int seeds, Consumer<Simulation> setUp, Consumer<List<FaultSpec>> inspect) {
    explore(
        seeds,
        sim -> {
          idleHosts(sim, 5);
          setUp.accept(sim);
          sim.client(
              "app",
              host -> {
                sim.awaitCalm();
                inspect.accept(sim.run.faults.begun);
              });
        });
  }

  @Test
  void chaosStopsNoMoreHostsAtOnceThanItMayAndHarmsNoMoreDisks() {
    Set<Integer> downAtOnce = new HashSet<>();
    Set<Integer> harmed = new HashSet<>();
    inspectChaos(
        200,
        sim -> {
          sim.chaos(ofSeconds(10), KILL, POWER_LOSS, PAUSE, WIPE, CORRUPT);
          sim.atMostDown(2);
        },
        faults -> {
          faults.forEach(fault -> downAtOnce.add(downAt(fault.start(), faults)));
          harmed.add(
              (int)
                  faults.stream()
                      .filter(fault -> fault.kind() == WIPE || fault.kind() == CORRUPT)
                      .flatMap(fault -> fault.hosts().stream())
                      .distinct()
                      .count());
        });
    assertThat(downAtOnce).containsExactlyInAnyOrder(0, 1, 2);
    assertThat(harmed).containsExactlyInAnyOrder(0, 1, 2);
  }

  private static int downAt(long time, List<FaultSpec> faults) {
    return (int)
        faults.stream()
            .filter(fault -> fault.start() <= time && time < fault.start() + fault.length())
            .flatMap(fault -> fault.hosts().stream())
            .distinct()
            .count();
  }

  @Test
  void aScriptedFaultIsNotHeldBackAndTakesItsShareOfTheLimit() {
    explore(
        30,
        sim -> {
          List<SimHost> hosts = idleHosts(sim, 3);
          sim.atMostDown(1);
          sim.inject(Fault.of(KILL, hosts.get(0), hosts.get(1)));
          sim.chaos(ofSeconds(5), KILL);
          sim.client(
              "app",
              host -> {
                sim.awaitCalm();
                assertThat(hosts).extracting(SimHost::isUp).containsExactly(false, false, true);
                assertThat(hosts.get(2).boots()).isEqualTo(1);
              });
        });
  }

  @Test
  void chaosCutsSingleLinksBridgesAndRingsAndSparesTheClientsOfACutOffServer() {
    Set<String> shapes = new HashSet<>();
    inspectChaos(
        200,
        sim -> sim.chaos(ofSeconds(10), PARTITION),
        faults -> {
          faults.forEach(fault -> shapes.add(fault.hosts().size() + "x" + fault.farSide().size()));
          for (List<FaultSpec> together :
              faults.stream().collect(groupingBy(FaultSpec::start)).values()) {
            List<String> ends = new ArrayList<>();
            for (FaultSpec cut : together) {
              cut.farSide().forEach(far -> ends.addAll(List.of(cut.hosts().get(0), far)));
            }
            if (together.size() == 3 && ends.size() == 10) {
              assertThat(ends.stream().collect(groupingBy(name -> name)).values())
                  .allMatch(cutOff -> cutOff.size() == 2);
              shapes.add("ring");
            }
          }
        });
    assertThat(shapes).contains("1x0", "1x1", "2x2", "1x4", "ring");
  }

  @Test
  void aFaultOfOneLinkIsStoredInTheToken() {
    Simulation.Scenario scenario =
        sim -> {
          sim.host("a~1", host -> {});
          sim.host("b,2", host -> {});
          sim.chaos(ofSeconds(5), ONE_WAY);
          sim.client(
              "c/3",
              host -> {
                sim.awaitCalm();
                assertThat(sim.run.faults.begun.stream().allMatch(cut -> cut.farSide().isEmpty()))
                    .isTrue();
              });
        };
    SimulationFailure failure = failure(50, scenario);
    assertThat(failure.faults()).singleElement().matches(fault -> fault.hosts().size() == 2);
    assertThat(Token.parse(failure.token()).faults().get(0).fault().farSide())
        .isEqualTo(failure.faults().get(0).farSide());
    assertThatThrownBy(() -> Simulation.replay(failure.token(), scenario))
        .hasMessageContaining(failure.token());
  }

  @Test
  void anAmountSetsTheDelayAndTheStep() {
    explore(
        3,
        sim -> {
          sim.latency(ofMillis(1), ofMillis(1));
          SimHost echo = echo(sim);
          sim.client(
              "app",
              host -> {
                try (Connection connection = connect()) {
                  sim.inject(Fault.between(SLOW, host, echo).by(ofSeconds(3)));
                  sim.inject(Fault.of(CLOCK_SKEW, echo).by(ofHours(-2)));
                  Async.sleep(ofMillis(1));
                  exchange(connection, "hello");
                  assertNear(sim, 6);
                  assertThat(Duration.between(echo.clock().instant(), host.clock().instant()))
                      .isEqualTo(ofHours(2));
                }
              });
        });
  }

  @Test
  void aFaultTellsItsSidesAndAmountAndRefusesWhatMakesNoSense() {
    explore(
        1,
        sim -> {
          List<SimHost> hosts = idleHosts(sim, 2);
          SimHost a = hosts.get(0);
          SimHost b = hosts.get(1);
          Fault link = Fault.between(SLOW, b, a);
          assertThat(link.hosts()).containsExactly("n1", "n0");
          assertThat(link.farSide()).containsExactly("n0");
          assertThat(link.amount()).isEmpty();
          assertThat(link.by(ofSeconds(1)).amount()).contains(ofSeconds(1));
          assertThat(link).isNotEqualTo(link.by(ofSeconds(1))).isNotEqualTo(Fault.of(SLOW, a, b));
          assertThatThrownBy(() -> Fault.between(KILL, a, b)).hasMessageContaining("Fault.of");
          assertThatThrownBy(() -> Fault.between(SLOW, a, a)).hasMessageContaining("two hosts");
          assertThatThrownBy(() -> link.by(ofSeconds(-1))).hasMessageContaining("amount");
          assertThatThrownBy(() -> link.by(ofHours(1_000_000))).hasMessageContaining("100 years");
          assertThatThrownBy(() -> Fault.of(KILL, a).by(ofSeconds(1)))
              .hasMessageContaining("lasting");
          assertThatThrownBy(() -> sim.atMostDown(-1)).hasMessageContaining("hosts");
        });
  }

  @Test
  void exitNeverReturnsInATaskACallbackOrABlockingCallAndTheHostBootsAgain() {
    explore(
        5,
        sim -> {
          List<String> seen = new ArrayList<>();
          SimHost db =
              sim.host(
                  "db",
                  host -> {
                    seen.add("boot " + host.boots());
                    Runnable exit =
                        () -> {
                          try {
                            host.exit();
                          } finally {
                            seen.add("finally");
                          }
                        };
                    switch (host.boots()) {
                      case 1 -> exit.run();
                      case 2 -> EventLoop.current().callSoon(exit);
                      case 3 -> Async.toThread(exit::run);
                      default -> {}
                    }
                  });
          sim.client(
              "app",
              host -> {
                Async.sleep(ofSeconds(3));
                db.exit();
                db.exit();
                assertThat(db.isUp()).isFalse();
                Async.sleep(ofSeconds(1));
                assertThat(seen).containsExactly("boot 1", "boot 2", "boot 3", "boot 4", "boot 5");
                assertThatThrownBy(host::exit).hasMessageContaining("is a client");
              });
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @Tag("slow")
  void aHostMayExitAtEachOfHundredsOfBootsOutsideATask(boolean inThread) {
    explore(
        1,
        sim -> {
          SimHost db =
              sim.host(
                  "db",
                  host -> {
                    if (inThread) {
                      Async.toThread(host::exit);
                    } else {
                      EventLoop.current().callSoon(host::exit);
                    }
                  });
          sim.client(
              "app",
              host -> {
                while (db.boots() < 500) {
                  Async.sleep(ofSeconds(10));
                }
              });
        });
  }

  @Test
  void calmWaitsForAHostThatExitedInChaosButNotForOnesThatAlwaysExit() {
    explore(
        10,
        sim -> {
          sim.host("broken", SimHost::exit);
          sim.host("broken too", SimHost::exit);
          SimHost db = sim.host("db", host -> {});
          sim.chaos(ofSeconds(2), SLOW);
          sim.client(
              "app",
              host -> {
                sleepUntil(sim, 1.99);
                db.exit();
                sim.awaitCalm();
                assertThat(db.boots()).isEqualTo(2);
                assertThat(sim.now()).isLessThan(ofSeconds(3));
              });
        });
  }

  @Test
  void buggifyIsRareAndOnlyTrueInChaos() {
    int[] callsAndHits = new int[2];
    explore(
        100,
        sim -> {
          echo(sim);
          sim.chaos(ofSeconds(1), SLOW);
          sim.client(
              "app",
              host -> {
                for (int i = 0; i < 200; i++) {
                  boolean hit = host.buggify("site");
                  assertThat(hit && sim.now().toSeconds() >= 1).isFalse();
                  callsAndHits[0]++;
                  callsAndHits[1] += hit ? 1 : 0;
                  Async.sleep(ofMillis(10));
                }
              });
        });
    assertThat(callsAndHits[1]).isBetween(50, callsAndHits[0] / 20);
  }

  @Test
  void aFailureListsOnlyTheSitesThatItNeedsAndItsTokenReplaysThem() {
    Simulation.Scenario scenario =
        sim -> {
          echo(sim);
          sim.chaos(ofSeconds(5), PARTITION);
          sim.client(
              "app",
              host -> {
                for (int i = 0; i < 100; i++) {
                  Async.sleep(ofMillis(40));
                  host.buggify("harmless");
                  assertThat(host.buggify("drop the cache") && i > 50).isFalse();
                }
              });
        };
    SimulationFailure failure = failure(100, scenario);
    assertThat(failure.faults()).isEmpty();
    assertThat(Token.parse(failure.token()).mishaps()).hasSize(1);
    assertThat(failure)
        .hasMessageContaining("BUGGIFY at \"drop the cache\" on app")
        .hasMessageNotContaining("harmless");
    assertThatThrownBy(() -> Simulation.replay(failure.token(), scenario))
        .hasMessageContaining(failure.token());
  }

  @Test
  void aHostThatWaitsForItsDiskIsNotCrashedBeyondTheLimit() {
    Report report =
        explore(
            60,
            sim -> {
              List<SimHost> hosts = new ArrayList<>();
              for (int i = 0; i < 3; i++) {
                hosts.add(
                    sim.host(
                        "n" + i,
                        host -> {
                          while (true) {
                            Files.writeString(host.disk().resolve("state"), "x");
                            Async.sleep(ofMillis(100));
                          }
                        }));
              }
              sim.atMostDown(1);
              sim.chaos(ofSeconds(5), KILL, Fault.Kind.DISK_SLOW);
              sim.always("two are up", () -> hosts.stream().filter(SimHost::isUp).count() >= 2);
              sim.client("app", host -> sim.awaitCalm());
            });
    assertThat(report.faults()).containsKeys(KILL, Fault.Kind.DISK_SLOW);
  }

  @Test
  void chaosDoesNotKeepAHostDownBeyondTheLimitThatSomethingElseTookDown() {
    explore(
        60,
        sim -> {
          List<SimHost> hosts = idleHosts(sim, 2);
          sim.atMostDown(1);
          hosts.forEach(each -> sim.inject(fault(KILL, each, 0, 2)));
          sim.chaos(ofSeconds(5), KILL);
          sim.client(
              "app",
              host -> {
                sleepUntil(sim, 2.001);
                assertThat(hosts).anyMatch(SimHost::isUp);
                sim.awaitCalm();
              });
        });
  }

  @Test
  void calmWaitsForAHostThatAClientHasToldToExit() {
    explore(
        10,
        sim -> {
          sim.host("broken", SimHost::exit);
          SimHost db = sim.host("db", host -> {});
          sim.client(
              "app",
              host -> {
                db.exit();
                sim.awaitCalm();
                assertThat(db.boots()).isEqualTo(2);
                assertThat(sim.now()).isLessThan(ofSeconds(2));
              });
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 6})
  void theLargestDelaysDoNotOverflowAsTheyAddUp(int count) {
    explore(
        1,
        sim -> {
          Fault slow = Fault.of(SLOW, echo(sim)).by(Duration.ofDays(36_525));
          for (int i = 0; i < count; i++) {
            sim.inject(slow);
          }
          sim.client(
              "app",
              host ->
                  assertThatThrownBy(() -> Async.timeout(ofSeconds(5), SimFixture::connect))
                      .isInstanceOf(TimeoutException.class));
        });
  }

  @Test
  void theLargestStepBackIsRefusedAsAnyOtherThatIsTooLarge() {
    explore(
        1,
        sim -> {
          Fault skew = Fault.of(CLOCK_SKEW, echo(sim));
          assertThatThrownBy(() -> skew.by(ofSeconds(Long.MIN_VALUE)))
              .isInstanceOf(IllegalArgumentException.class)
              .hasMessageContaining("100 years");
        });
  }
}
