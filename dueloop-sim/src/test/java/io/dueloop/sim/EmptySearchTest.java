package io.dueloop.sim;

import static io.dueloop.sim.Fault.Kind.KILL;
import static io.dueloop.sim.Fault.Kind.PARTITION;
import static io.dueloop.sim.Fault.Kind.PAUSE;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.dueloop.task.Async;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A search that has tested nothing does not pass. */
class EmptySearchTest extends SimFixture {
  private static final Simulation.Program BRIEF = host -> Async.sleep(ofSeconds(1));

  @Test
  void aScenarioNeedsAHost() {
    assertThat(failure(3, sim -> {})).hasMessageContaining("declares no host");
  }

  @Test
  void chaosNeedsAHostThatCanSufferIt() {
    for (Fault.Kind kind : List.of(KILL, PAUSE, PARTITION)) {
      SimulationFailure failure =
          failure(
              20,
              sim -> {
                sim.chaos(ofSeconds(1), kind);
                sim.client("app", BRIEF);
              });
      assertThat(failure).hasMessageContainingAll("No fault struck in any of 20", "sim.host");
    }
  }

  @Test
  void aLoneClientThatCallsBuggifyIsTestedByThat() {
    Simulation.Scenario scenario =
        sim -> {
          sim.chaos(ofSeconds(1));
          sim.client(
              "app",
              host -> {
                for (int i = 0; i < 50; i++) {
                  sim.sometimes("it is true", host.buggify("site"));
                }
              });
        };
    assertThat(Simulation.explore(20, scenario).runs()).isEqualTo(20);
  }

  @Test
  void faultsThatAllComeAfterTheEndFailTheSearch() {
    assertThat(
            failure(
                3,
                sim -> {
                  sim.inject(fault(KILL, echo(sim), 5, 1));
                  sim.client("app", BRIEF);
                }))
        .hasMessageContainingAll("No fault struck", "inject");
  }

  @Test
  void faultsFallWhereTheRunIs() {
    Simulation.Scenario scenario =
        sim -> {
          SimHost echo = echo(sim);
          sim.chaos(ofSeconds(60), KILL);
          sim.client(
              "app",
              host -> {
                BRIEF.run(host);
                sim.sometimes("struck", !sim.run.faults.begun.isEmpty());
                sim.sometimes("still down", !echo.isUp());
              });
        };
    Report report = explore(100, scenario);
    assertThat(report.sometimes()).containsEntry("struck", 100);
    assertThat(report.faults()).containsOnlyKeys(KILL);
    assertThat(report.faults().get(KILL)).isGreaterThan(100);
  }

  @Test
  void shortRunsDoNotKeepFaultsFromTheEndOfLongOnes() {
    Report report =
        explore(
            100,
            sim -> {
              SimHost echo = echo(sim);
              sim.chaos(ofSeconds(60), KILL);
              sim.client(
                  "app",
                  host -> {
                    Async.sleep(ofSeconds(host.random().nextBoolean() ? 1 : 60));
                    sim.sometimes(
                        "late",
                        sim.run.faults.begun.stream().anyMatch(f -> f.start() > 30_000_000_000L));
                    host.note("echo is up: " + echo.isUp());
                  });
            });
    assertThat(report.sometimes().get("late")).isGreaterThan(5);
  }

  @Test
  void theReportCountsOnlyTheFaultsThatStruck() {
    Report report =
        explore(
            7,
            sim -> {
              SimHost echo = echo(sim);
              sim.inject(fault(PAUSE, echo, 0, 1));
              sim.inject(fault(KILL, echo, 5, 1));
              sim.client("app", BRIEF);
            });
    assertThat(report.faults()).containsExactly(entry(PAUSE, 7));
  }

  @Test
  void aClaimThatMustBeReachedFailsASearchThatNeverMakesIt() {
    Simulation.Scenario scenario =
        sim -> {
          sim.mustReach("made");
          sim.mustReach("never made");
          sim.client("app", host -> sim.sometimes("made", true));
        };
    SimulationFailure failure = failure(7, scenario);
    assertThat(failure).hasMessageContaining("true: \"never made\".");
    assertThat(Simulation.replay(failure.token(), scenario).sometimes())
        .containsExactly(entry("made", 1), entry("never made", 0));
  }

  @Test
  void aLimitThatHoldsBackEveryFaultIsNamed() {
    SimulationFailure failure =
        failure(
            10,
            sim -> {
              echo(sim);
              sim.atMostDown(0);
              sim.chaos(ofSeconds(1), KILL);
              sim.client("app", host -> sim.awaitCalm());
            });
    assertThat(failure).hasMessageContainingAll("No fault struck", "atMostDown has held them back");
  }
}
