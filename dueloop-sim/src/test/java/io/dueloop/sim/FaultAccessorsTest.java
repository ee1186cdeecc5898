package io.dueloop.sim;

import static io.dueloop.sim.Fault.Kind.KILL;
import static io.dueloop.sim.Fault.Kind.PARTITION;
import static io.dueloop.sim.Fault.Kind.RESET;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.dueloop.task.Async;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** A fault as a value. */
class FaultAccessorsTest extends SimFixture {
  @Test
  void itTellsWhatItWasMadeOf() {
    explore(
        1,
        sim -> {
          Fault open = Fault.of(PARTITION, sim.host("b", host -> {}), sim.host("a", host -> {}));
          assertThat(open.kind()).isEqualTo(PARTITION);
          assertThat(open.hosts()).containsExactly("a", "b");
          assertThatThrownBy(() -> open.hosts().clear())
              .isInstanceOf(UnsupportedOperationException.class);
          assertThat(open.start()).isZero();
          assertThat(open.length()).isEmpty();
          assertThat(open.diskCall()).isZero();
          Fault timed = open.at(ofSeconds(3)).lasting(ofSeconds(2));
          assertThat(timed.start()).isEqualTo(ofSeconds(3));
          assertThat(timed.length()).contains(ofSeconds(2));
          assertThat(timed)
              .isEqualTo(open.lasting(ofSeconds(2)).at(ofSeconds(3)))
              .hasSameHashCodeAs(open.lasting(ofSeconds(2)).at(ofSeconds(3)))
              .isNotEqualTo(open);
        });
  }

  @Test
  void thoseOfAFailureTellWhenTheyBegan() {
    Duration[] injected = {ZERO};
    SimulationFailure failure =
        failure(
            1,
            sim -> {
              SimHost echo = echo(sim);
              sim.inject(fault(RESET, echo, 1, 5));
              sim.client(
                  "app",
                  host -> {
                    Async.sleep(ofSeconds(2));
                    injected[0] = sim.now();
                    sim.inject(Fault.of(KILL, echo));
                    Async.sleep(ofSeconds(1));
                    throw new IllegalStateException("the end");
                  });
            });
    assertThat(failure.faults())
        .extracting(Fault::kind, Fault::hosts, Fault::start, Fault::length)
        .containsExactly(
            tuple(RESET, List.of("echo"), ofSeconds(1), Optional.of(ZERO)),
            tuple(KILL, List.of("echo"), injected[0], Optional.empty()));
  }

  @Test
  void aCrashBetweenTwoDiskCallsTellsWhichItPreceded() {
    SimulationFailure failure =
        failure(
            200,
            sim -> {
              sim.host(
                  "db",
                  host -> {
                    assertThat(Files.exists(host.disk().resolve("begun"))).isFalse();
                    Async.every(
                        ofSeconds(1),
                        () -> Files.delete(Files.createDirectory(host.disk().resolve("begun"))));
                  });
              sim.chaos(ofSeconds(20), KILL);
              sim.client("app", host -> sim.awaitCalm());
            });
    assertThat(failure.faults()).last().extracting(Fault::diskCall).isEqualTo(2);
  }
}
