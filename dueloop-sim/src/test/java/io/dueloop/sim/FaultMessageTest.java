package io.dueloop.sim;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** How a failure's message tells of what has struck. */
class FaultMessageTest extends SimFixture {
  /** Its notes push all else out of the last events. */
  private static void failLater(Simulation sim) {
    sim.client(
        "app",
        host -> {
          sleepUntil(sim, 5);
          IntStream.range(1, 40).forEach(i -> host.note("x".repeat(i)));
          throw new IllegalStateException("the end");
        });
  }

  @ParameterizedTest
  @EnumSource(Fault.Kind.class)
  void everyKindIsListed(Fault.Kind kind) {
    SimulationFailure failure =
        failure(
            1,
            sim -> {
              sim.inject(Fault.of(kind, echo(sim)).at(ofSeconds(1)));
              failLater(sim);
            });
    assertThat(failure).hasMessageContaining("Faults:\n  " + kind + " of echo at 1.0");
  }

  @Test
  void aFaultOfOneLinkNamesBothEndsAndAnExitIsAmongTheEvents() {
    SimulationFailure failure =
        failure(
            1,
            sim -> {
              SimHost quitter =
                  sim.host(
                      "quitter",
                      host -> {
                        if (host.boots() == 1) {
                          sleepUntil(sim, 1);
                          host.exit();
                        }
                        IntStream.range(1, 20).forEach(i -> host.note("y".repeat(i)));
                      });
              sim.inject(Fault.between(Fault.Kind.ONE_WAY, quitter, echo(sim)).at(ofSeconds(4)));
              failLater(sim);
            });
    assertThat(failure)
        .hasMessageContainingAll("ONE_WAY from quitter to echo at 4.0", "quitter exits");
  }

  @Test
  void everyBuggifiedSiteIsListedHoweverManyThereAre() {
    SimulationFailure failure =
        failure(
            20,
            sim -> {
              sim.chaos(ofSeconds(2), Fault.Kind.CLOCK_SKEW);
              echo(sim);
              sim.client(
                  "app",
                  host -> {
                    long hit =
                        IntStream.range(0, 100)
                            .filter(
                                site ->
                                    IntStream.range(0, 8)
                                        .anyMatch(i -> host.buggify("site " + site)))
                            .count();
                    assertThat(hit).isLessThan(15);
                  });
            });
    List<String> listed =
        failure
            .getMessage()
            .lines()
            .filter(line -> line.startsWith("  BUGGIFY at \"site "))
            .toList();
    assertThat(listed).hasSizeGreaterThanOrEqualTo(15).doesNotHaveDuplicates();
  }
}
