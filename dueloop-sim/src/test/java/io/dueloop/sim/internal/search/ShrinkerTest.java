package io.dueloop.sim.internal.search;

import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.internal.util.Nanos;
import io.dueloop.sim.Fault;
import io.dueloop.sim.internal.events.EventLog;
import io.dueloop.sim.internal.events.EventQueue;
import io.dueloop.sim.internal.events.Mishaps;
import io.dueloop.sim.internal.fault.FaultSpec;
import io.dueloop.sim.internal.fault.PlannedFault;
import io.dueloop.sim.internal.run.Outcome;
import io.dueloop.sim.internal.run.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class ShrinkerTest {
  @Test
  void itTargetsNewFaultsWhereManyFaultsOnlySetUpTheTimingOfTheLast() {
    List<PlannedFault> many = new ArrayList<>();
    for (int i = 1; i <= 9; i++) {
      many.add(
          new PlannedFault(
              0, new FaultSpec(Fault.Kind.KILL, List.of("db"), i * 1_000_000L, 1_000_000, 0)));
    }
    // No part of the list fails, and only a run that is targeted anew finds the one fault that
    // does.
    List<PlannedFault> one =
        List.of(new PlannedFault(0, many.get(0).fault().withStart(1_000_000_000)));
    Function<List<PlannedFault>, Outcome> outcome =
        faults -> {
          Verdict verdict =
              faults.equals(many) || faults.equals(one) ? Verdict.of("Lost", "") : null;
          EventLog eventLog = new EventLog(new EventQueue(), false, null);
          return new Outcome(
              1,
              verdict,
              List.of(),
              Long.MAX_VALUE,
              faults,
              List.of(),
              new Mishaps(eventLog, null),
              new Outcome.Declared(1, false, 1),
              eventLog,
              Map.of(),
              Map.of());
        };
    Shrinker shrinker =
        new Shrinker(
            outcome.apply(many),
            schedule -> {
              if (schedule.from() == Nanos.NEVER) {
                return outcome.apply(schedule.given());
              }
              assertThat(schedule.kinds()).containsOnly(Fault.Kind.KILL);
              assertThat(schedule.most()).isLessThan(many.size());
              return outcome.apply(schedule.given().isEmpty() ? one : schedule.given());
            });
    assertThat(shrinker.shrink().planned()).isEqualTo(one);
  }
}
