package io.dueloop.sim.internal.run;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.util.Nanos;
import io.dueloop.sim.Fault;
import io.dueloop.sim.internal.events.Draws;
import io.dueloop.sim.internal.fault.Activity;
import io.dueloop.sim.internal.fault.AimedFaults;
import io.dueloop.sim.internal.fault.Chaos;
import io.dueloop.sim.internal.fault.FaultSchedule;
import io.dueloop.sim.internal.fault.FaultTarget;
import io.dueloop.sim.internal.fault.Note;
import io.dueloop.sim.internal.fault.PlannedFault;
import io.dueloop.sim.internal.fault.RollingOutages;
import io.dueloop.sim.internal.fault.TargetedFaults;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The calls of {@code Simulation.chaos} in one run, and the faults that they have led to. */
public final class FaultPlanner {
  final List<PlannedFault> injected = new ArrayList<>();
  final Activity activity = new Activity();

  private final Run run;
  private final FaultSchedule schedule;
  private final List<TargetedFaults> targeted = new ArrayList<>();
  private final AimedFaults aimed;

  /** Those of the set-up, which wait until all its hosts are known; null once the run has begun. */
  private @Nullable List<Runnable> waiting = new ArrayList<>();

  private int calls;
  private int callsByHosts;
  private long chaosEnds;

  FaultPlanner(Run run, FaultSchedule schedule) {
    this.run = run;
    this.schedule = schedule;
    aimed = new AimedFaults(schedule.aimed(), run.events, this::inject);
  }

  public void add(long during, List<Fault.Kind> kinds) {
    Draws draws = new Draws(schedule.draws(), "chaos", Integer.toString(calls++));
    int plan = waiting != null ? 0 : ++callsByHosts;
    long now = run.callersTime();
    long from = Math.max(now, schedule.from());
    long until = Nanos.plus(now, Math.min(during, Nanos.NEVER / 4));
    chaosEnds = Math.max(chaosEnds, until);
    run.faults.delayCalm(until, plan, () -> {});
    Runnable planning =
        () -> {
          aimed.allow(new AimedFaults.Period(plan, until, kinds, run.faultTargets()));
          if (from < until) {
            plan(
                new Chaos(
                    draws,
                    from,
                    until,
                    schedule.horizon(),
                    kinds.stream().filter(schedule.kinds()::contains).toList(),
                    run.faultTargets(),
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
    boolean branches = schedule.from() > 0;
    RollingOutages rolling = new RollingOutages(chaos);
    if (Agent.isInstalled() && rolling.arePossible() && chaos.draws.oneIn(2)) {
      rolling.add();
    } else if (branches || chaos.draws.oneIn(2)) {
      targeted.add(new TargetedFaults(chaos, run.events, branches));
    } else {
      chaos.addAtRandomTimes();
    }
  }

  void begin() {
    List<Runnable> ofSetUp = requireNonNull(waiting);
    waiting = null;
    injectGiven(0);
    ofSetUp.forEach(Runnable::run);
  }

  private void injectGiven(int plan) {
    schedule.given().stream().filter(fault -> fault.plan() == plan).forEach(this::inject);
  }

  private void injectNew(PlannedFault fault) {
    if (injected.size() < schedule.most() && !run.faults.isTooLateToPlan(fault.fault())) {
      inject(fault);
    }
  }

  private void inject(PlannedFault fault) {
    injected.add(fault);
    run.faults.inject(fault.fault(), fault.plan());
  }

  /** When the last period of chaos ends; 0 if there is none. */
  long chaosEnds() {
    return chaosEnds;
  }

  /** Whether a fault may still be planned at this time. */
  boolean isChaosAt(long time) {
    return time < chaosEnds;
  }

  /** Only shrinking needs it, so the runs of a search do not pay for it. */
  private boolean keepsActivity() {
    return schedule.from() == Nanos.NEVER && isChaosAt(run.events.now());
  }

  void iterated(FaultTarget host) {
    if (keepsActivity()) {
      activity.iterated(host.name(), run.events.now());
    }
    aimed.iterated(host);
    for (int i = 0; i < targeted.size(); i++) {
      targeted.get(i).iterated(host);
    }
  }

  void noted(FaultTarget host, String text) {
    if (keepsActivity()) {
      activity.noted(new Note(run.events.now(), host.name(), text));
    }
    aimed.noted(host, text);
    targeted.forEach(each -> each.noted(host, text));
  }

  void willCallDisk(FaultTarget host, int number, boolean mayTear) {
    aimed.willCallDisk(host, number);
    targeted.forEach(each -> each.willCallDisk(host, number, mayTear));
  }
}
