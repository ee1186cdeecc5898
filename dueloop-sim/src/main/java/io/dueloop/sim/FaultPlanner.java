package io.dueloop.sim;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.util.Nanos;
import io.dueloop.sim.internal.events.Draws;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The calls of {@link Simulation#chaos} in one run, and the faults that they have led to. */
final class FaultPlanner {
  final List<PlannedFault> injected = new ArrayList<>();

  private final Run run;
  private final FaultSchedule script;
  private final List<TargetedFaults> aims = new ArrayList<>();

  /** Those of the set-up, which wait until all its hosts are known; null once the run has begun. */
  private @Nullable List<Runnable> waiting = new ArrayList<>();

  private int calls;
  private int callsByHosts;
  private long chaosEnds;

  FaultPlanner(Run run, FaultSchedule script) {
    this.run = run;
    this.script = script;
  }

  void add(long during, List<Fault.Kind> kinds) {
    Draws draws = new Draws(script.draws(), "chaos", Integer.toString(calls++));
    int plan = waiting != null ? 0 : ++callsByHosts;
    long from = Math.max(run.events.now(), script.from());
    long until = run.events.now() + Math.min(during, Nanos.NEVER / 4);
    chaosEnds = Math.max(chaosEnds, until);
    run.faults.delayCalm(until, plan, () -> {});
    Runnable planning =
        () -> {
          if (from < until) {
            plan(
                new Chaos(
                    draws,
                    from,
                    until,
                    kinds.stream().filter(script.kinds()::contains).toList(),
                    run.hosts(),
                    fault -> injectNew(new PlannedFault(plan, fault))));
          }
        };
    if (waiting != null) {
      waiting.add(planning);
    } else {
      injectGiven(plan);
      planning.run();
    }
  }

  private void plan(Chaos chaos) {
    if (chaos.kinds.isEmpty()) {
      return;
    }
    boolean branches = script.from() > 0;
    if (branches || chaos.draws.oneIn(2)) {
      aims.add(new TargetedFaults(chaos, run.events, branches));
    } else {
      chaos.scatter();
    }
  }

  void begin() {
    List<Runnable> ofSetUp = requireNonNull(waiting);
    waiting = null;
    injectGiven(0);
    ofSetUp.forEach(Runnable::run);
  }

  private void injectGiven(int plan) {
    script.given().stream().filter(fault -> fault.plan() == plan).forEach(this::inject);
  }

  private void injectNew(PlannedFault fault) {
    if (injected.size() < script.most()) {
      inject(fault);
    }
  }

  private void inject(PlannedFault fault) {
    injected.add(fault);
    run.faults.inject(fault.fault(), fault.plan());
  }

  /** Whether a fault may still be planned at this time. */
  boolean isChaosAt(long time) {
    return time < chaosEnds;
  }

  void stepped(Host host) {
    for (int i = 0; i < aims.size(); i++) {
      aims.get(i).stepped(host);
    }
  }

  void noted(Host host, String text) {
    aims.forEach(aim -> aim.noted(host, text));
  }

  void willCallDisk(Host host, int number) {
    aims.forEach(aim -> aim.willCallDisk(host, number));
  }
}
