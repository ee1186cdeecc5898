package io.dueloop.sim;

import static io.dueloop.sim.Fault.Kind.CLOCK_SKEW;
import static io.dueloop.sim.Fault.Kind.KILL;
import static io.dueloop.sim.Fault.Kind.ONE_WAY;
import static io.dueloop.sim.Fault.Kind.PAUSE;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.sim.internal.fault.FaultSpec;
import io.dueloop.sim.internal.fault.PlannedFault;
import io.dueloop.sim.internal.fault.Strength;
import io.dueloop.sim.internal.run.Token;
import io.dueloop.task.Async;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Faults that only shift the timing of those that matter are shrunk away. */
class ShrinkingTest extends SimFixture {
  /** The failures of several searches, each of which its token replays. */
  private static List<SimulationFailure> failures(Simulation.Scenario scenario) {
    return LongStream.range(0, 6)
        .mapToObj(
            search -> {
              SimulationFailure failure =
                  catchThrowableOfType(
                      SimulationFailure.class,
                      () -> Simulation.explore(search * 10_000, 2_000, scenario));
              assertThatThrownBy(() -> Simulation.replay(failure.token(), scenario))
                  .hasMessageContaining(failure.token());
              return failure;
            })
        .toList();
  }

  @Test
  void oneStepOfTheClockIsLeftThoughTheNetworkHasDecidedWhenItHurts() {
    Simulation.Scenario scenario =
        sim -> {
          sim.host(
              "echo",
              host ->
                  Net.listen(
                      ANYWHERE,
                      peer -> {
                        while (peer.readLine() != null) {
                          Instant before = host.clock().instant();
                          Async.sleep(ofMillis(5));
                          assertThat(host.clock().instant()).isAfter(before);
                          peer.write("done\n");
                        }
                      }));
          sim.chaos(ofSeconds(4), ONE_WAY, CLOCK_SKEW, PAUSE);
          sim.client(
              "app",
              host -> {
                try (Connection connection = connect()) {
                  for (int i = 0; i < 12; i++) {
                    Async.sleep(ofMillis(200));
                    exchange(connection, "work");
                  }
                }
              });
        };
    assertThat(failures(scenario))
        .allSatisfy(
            failure ->
                assertThat(failure.faults()).extracting(Fault::kind).containsExactly(CLOCK_SKEW));
  }

  @Test
  void twoCrashesAreLeftThoughEachEarlierOneHasMovedTheMomentsAtWhichTheyHurt() {
    leavesTwoCrashes(host -> host.note("saves"));
  }

  @Test
  void soTheyAreWhereNoNoteMarksThoseMoments() {
    leavesTwoCrashes(host -> {});
  }

  private static void leavesTwoCrashes(Simulation.Program onSaving) {
    Simulation.Scenario scenario =
        sim -> {
          AtomicInteger unfinished = new AtomicInteger();
          sim.host(
              "db",
              host -> {
                sim.always("at most one save is torn", () -> unfinished.get() < 3);
                while (true) {
                  Async.sleep(ofMillis(50 + host.random().nextInt(200)));
                  unfinished.incrementAndGet();
                  onSaving.run(host);
                  Async.sleep(ofMillis(4));
                  unfinished.decrementAndGet();
                }
              });
          sim.chaos(ofSeconds(5), KILL, PAUSE);
          sim.client("app", host -> Async.sleep(ofSeconds(6)));
        };
    assertThat(failures(scenario))
        .flatMap(SimulationFailure::faults)
        .hasSize(12)
        .allSatisfy(fault -> assertThat(fault.kind()).isEqualTo(KILL));
  }

  @Test
  void aFaultKeepsOnlyTheHostsThatMatterAndOneFaultTakesFewRuns() {
    AtomicInteger runs = new AtomicInteger();
    Simulation.Scenario scenario =
        sim -> {
          runs.incrementAndGet();
          List.of("a", "b", "c", "d").forEach(name -> sim.host(name, host -> {}));
          sim.host("e", host -> assertThat(host.boots()).isOne());
          sim.chaos(ofSeconds(5), KILL);
        };
    assertThat(failures(scenario))
        .flatMap(SimulationFailure::faults)
        .extracting(Fault::hosts)
        .hasSize(6)
        .containsOnly(List.of("e"));
    assertThat(runs.get() / 6).isLessThan(50);
  }

  @Test
  void onlyTheAnswersOfBuggifyThatMatterAreLeft() {
    Simulation.Scenario scenario =
        sim -> {
          sim.chaos(ofSeconds(1), PAUSE);
          sim.host(
              "db",
              host -> {
                int skips = 0;
                for (int i = 0; i < 50; i++) {
                  Async.sleep(ofMillis(host.buggify("dawdle") ? 20 : 10));
                  skips += host.buggify("skip") ? 1 : 0;
                }
                assertThat(skips).isLessThan(2);
              });
        };
    for (SimulationFailure failure : failures(scenario)) {
      assertThat(failure.faults()).isEmpty();
      assertThat(failure.getMessage().split("Last events|Earlier events", -1)[0].lines())
          .filteredOn(line -> line.contains("BUGGIFY"))
          .singleElement()
          .asString()
          .matches(".*\"skip\" on db, which is true, at \\S+ s and at \\S+ s");
    }
  }

  @Test
  void aMovedFaultKeepsItsStrengthInTheToken() {
    FaultSpec skew =
        new FaultSpec(CLOCK_SKEW, List.of("a@b"), 1_000, Duration.ofSeconds(1).toNanos(), 0);
    FaultSpec moved = Strength.pinned(7, skew).withStart(5_000);
    Token token = Token.parse(new Token(7, 0, List.of(new PlannedFault(0, moved))).toString());
    assertThat(Strength.skew(7, token.faults().get(0).fault()))
        .isEqualTo(Strength.skew(7, skew))
        .isNotEqualTo(Strength.skew(7, skew.withStart(5_000)));
  }
}
