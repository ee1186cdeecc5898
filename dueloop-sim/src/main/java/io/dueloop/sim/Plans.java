package io.dueloop.sim;

import static java.util.Objects.requireNonNull;

import io.dueloop.sim.internal.events.Draws;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The calls of {@link Simulation#chaos} in one run, and the faults that they have led to. */
final class Plans {
  final List<PlannedFault> injected = new ArrayList<>();

  private final Run run;

  /** The faults that take the place of the seed's plans, in a replay or in shrinking; else null. */
  private final @Nullable List<PlannedFault> given;

  /** Those of the set-up, which wait until all its hosts are known; null once the run has begun. */
  private @Nullable List<Runnable> waiting = new ArrayList<>();

  private int calls;
  private int callsByHosts;

  Plans(Run run, @Nullable List<PlannedFault> given) {
    this.run = run;
    this.given = given;
  }

  void add(long during, List<Fault.Kind> kinds) {
    Draws draws = new Draws(run.seed, "chaos", Integer.toString(calls++));
    int plan = waiting != null ? 0 : ++callsByHosts;
    Runnable planning =
        () ->
            Chaos.plan(draws, run.events.now(), during, kinds, run.hosts())
                .forEach(fault -> inject(new PlannedFault(plan, fault)));
    if (waiting != null) {
      waiting.add(planning);
    } else {
      carryOut(plan, List.of(planning));
    }
  }

  void begin() {
    List<Runnable> ofSetUp = requireNonNull(waiting);
    waiting = null;
    carryOut(0, ofSetUp);
  }

  private void carryOut(int plan, List<Runnable> planning) {
    if (given == null) {
      planning.forEach(Runnable::run);
    } else {
      given.stream().filter(fault -> fault.plan() == plan).forEach(this::inject);
    }
  }

  private void inject(PlannedFault fault) {
    injected.add(fault);
    run.faults.inject(fault.fault());
  }
}
