package io.dueloop.sim;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.task.Async;
import java.nio.file.Files;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** The search must find what faults at random times would almost never hit. */
class TargetedFaultsTest extends SimFixture {
  /** Ten times in 100 s, the host is in a delicate state for 100 µs. */
  private static void delicateMoments(Simulation sim, Consumer<SimHost> onEntering) {
    boolean[] delicate = {false};
    sim.host(
        "db",
        host -> {
          assertThat(delicate[0]).as("crashed in a delicate moment").isFalse();
          Async.every(
              ofSeconds(10),
              () -> {
                delicate[0] = true;
                onEntering.accept(host);
                Async.sleep(ofNanos(100_000));
                delicate[0] = false;
              });
        });
    sim.chaos(ofSeconds(100), Fault.Kind.KILL);
    sim.client("app", host -> sim.awaitCalm());
  }

  @Test
  void aFaultIsAimedAtABusyMomentAndReplaysFromItsTime() {
    Simulation.Scenario scenario = sim -> delicateMoments(sim, host -> {});
    SimulationFailure found = failure(50, scenario);
    assertThat(found).hasMessageContaining("delicate moment");
    assertThatThrownBy(() -> Simulation.replay(found.token(), scenario))
        .hasMessageContaining(found.token());
  }

  @Test
  void aFaultIsAimedAtANoteAmongThousandsOfOtherSteps() {
    SimulationFailure found =
        failure(
            100,
            sim -> {
              sim.host("ticker", host -> EventLoop.current().callEvery(ofMillis(10), () -> {}));
              delicateMoments(sim, host -> host.note("hands over"));
            });
    assertThat(found).hasMessageContaining("delicate moment");
  }

  @Test
  void theSameFaultIsRepeatedSeveralTimesInARow() {
    SimulationFailure found =
        failure(
            1_000,
            sim -> {
              boolean[] recovering = {false};
              int[] inARow = {0};
              sim.host(
                  "db",
                  host -> {
                    inARow[0] = recovering[0] ? inARow[0] + 1 : 0;
                    assertThat(inARow[0]).as("recoveries cut short in a row").isLessThan(4);
                    recovering[0] = false;
                    Async.sleep(ofSeconds(1));
                    recovering[0] = true;
                    host.note("recovers");
                    Async.sleep(ofNanos(100_000));
                    recovering[0] = false;
                  });
              sim.chaos(ofSeconds(20));
              sim.client("app", host -> sim.awaitCalm());
            });
    assertThat(found).hasMessageContaining("recoveries cut short in a row");
  }

  @Test
  void aFailureSaysWhichRunOfTheSearchItWas() {
    int[] runs = {0};
    SimulationFailure found =
        failure(
            50,
            sim -> {
              // The first five seeds run twice.
              boolean late = ++runs[0] >= 12;
              sim.client("app", host -> assertThat(late).isFalse());
            });
    assertThat(found).hasMessageContaining("Run 7 of the search has failed.");
  }

  @Test
  void theSearchGoesOnFromRunsThatReachARareClaim() {
    Report report =
        explore(
            600,
            sim -> {
              sim.host("db", host -> {});
              sim.chaos(ofSeconds(1));
              sim.client("app", host -> sim.sometimes("lucky", host.random().nextInt(30) == 0));
            });
    assertThat(report.runs()).isEqualTo(600);
    assertThat(report.sometimes().get("lucky")).isGreaterThan(100);
  }

  @Test
  void everyRunWithAimedFaultsRepeatsFromItsListOfThem() {
    for (int first = 0; first < 60; first += 5) {
      // The first five seeds of a search run again from their lists, and fail it if they differ.
      Report report =
          Simulation.explore(
              first,
              5,
              sim -> {
                for (String name : List.of("a", "b")) {
                  sim.host(
                      name,
                      host ->
                          Async.every(
                              ofMillis(100),
                              () -> {
                                host.note("saves");
                                Files.writeString(host.disk().resolve("state"), "saved");

                                host.note("has saved");
                              }));
                }
                sim.chaos(ofSeconds(2), Fault.Kind.KILL, Fault.Kind.POWER_LOSS, Fault.Kind.PAUSE);
                sim.client(
                    "app",
                    host -> {
                      sim.chaos(ofSeconds(1));
                      sim.awaitCalm();
                    });
              });
      assertThat(report.runs()).isEqualTo(5);
    }
  }
}
