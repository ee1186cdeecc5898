package io.dueloop.sim.internal.run;

import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.Sneaky;
import io.dueloop.sim.Fault;
import io.dueloop.sim.internal.fault.FaultSpec;
import io.dueloop.sim.internal.fault.Strength;
import io.dueloop.sim.internal.net.Impairment;
import io.dueloop.sim.internal.net.Node;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Begins and ends the faults of one run, and knows when the last is over. */
public final class FaultInjector {
  /** Takes the place of the number of a plan, for a fault that belongs to none. */
  public static final int SCRIPTED = 1 << 20;

  /** In the order in which they began. */
  public final List<FaultSpec> begun = new ArrayList<>();

  private final Run run;
  private final List<CompletableFuture<Boolean>> awaitingCalm = new ArrayList<>();

  private final List<Injected> awaitingDiskCall = new ArrayList<>();

  /** How many faults, and times of chaos, have an end that is still to come. */
  private int unfinished;

  FaultInjector(Run run) {
    this.run = run;
  }

  /**
   * A fault from when it is injected: it waits, strikes, and is over. One may be over without
   * having struck.
   */
  private final class Injected {
    final FaultSpec fault;
    final List<Host> hosts;
    @Nullable Runnable heal;
    int diskCallsSeen;

    Injected(FaultSpec fault) {
      this.fault = fault;
      this.hosts = fault.hosts().stream().map(run::host).toList();
    }

    void strike() {
      begun.add(fault);
      run.eventLog.add("", fault.subject(), FaultSpec.isInstant(fault.kind()) ? "" : "begins");
      heal = begin(fault, hosts);
    }

    void end() {
      awaitingDiskCall.remove(this);
      if (heal != null) {
        if (!FaultSpec.isInstant(fault.kind())) {
          run.eventLog.add("", fault.subject(), "ends");
        }
        heal.run();
      }
    }
  }

  /**
   * A fault's events come last among those of their time, in the order of their plans. So a run is
   * the same whether the fault was planned along the way, or known from the start as in a replay.
   */
  public void inject(FaultSpec given, int plan) {
    FaultSpec fault =
        given.diskCall() > 0 && given.start() != FaultSpec.NOW
            ? given
            : new FaultSpec(
                given.kind(),
                given.hosts(),
                Math.max(given.start(), run.events.now()),
                given.length(),
                0);
    Injected injected = new Injected(fault);
    if (FaultSpec.isCrash(fault.kind())
        && injected.hosts.stream().anyMatch(host -> host.target.isClient())) {
      throw new IllegalArgumentException(
          fault.subject()
              + " would crash a client, whose main must return. Declare it with sim.host.");
    }
    if (fault.diskCall() > 0) {
      awaitingDiskCall.add(injected);
    } else {
      run.events.lastAt(fault.start(), plan, injected::strike);
    }
    delayCalm(Nanos.plus(fault.start(), fault.length()), plan, injected::end);
  }

  /** There is no calm before {@code end} has run at that time, unless that is never. */
  void delayCalm(long time, int plan, Runnable end) {
    if (time == Nanos.NEVER) {
      return;
    }
    unfinished++;
    run.events.lastAt(
        time,
        plan,
        () -> {
          unfinished--;
          end.run();
          if (unfinished == 0) {
            awaitingCalm.forEach(calm -> calm.complete(true));
            awaitingCalm.clear();
          }
        });
  }

  /**
   * Strikes with the crash that is set for this disk call, if there is one, and returns whether it
   * has.
   *
   * @param number of the call among the host's in this microsecond, from 1
   */
  boolean strikeAtDiskCall(Host host, int number) {
    long now = run.events.now();
    for (Injected crash : awaitingDiskCall) {
      if (crash.hosts.get(0) == host && crash.fault.start() <= now) {
        crash.diskCallsSeen = now - crash.fault.start() < 1_000 ? number : crash.diskCallsSeen + 1;
        if (crash.diskCallsSeen >= crash.fault.diskCall()) {
          awaitingDiskCall.remove(crash);
          crash.strike();
          return true;
        }
      }
    }
    return false;
  }

  /** Returns what ends it. */
  private Runnable begin(FaultSpec fault, List<Host> hosts) {
    Set<Node> group =
        hosts.stream().map(host -> host.node).collect(Collectors.toCollection(LinkedHashSet::new));
    return switch (fault.kind()) {
      case PARTITION -> impair(new Impairment(Impairment.Effect.CUT, group, 0));
      case ONE_WAY -> impair(new Impairment(Impairment.Effect.CUT_OUTBOUND, group, 0));
      case SLOW ->
          impair(
              new Impairment(Impairment.Effect.DELAY, group, Strength.delayNanos(run.seed, fault)));
      case LOSS ->
          impair(
              new Impairment(Impairment.Effect.LOSS, group, Strength.lossPercent(run.seed, fault)));
      case RESET -> {
        run.network.resetConnections(group);
        yield () -> {};
      }
      case HANG_UP -> {
        run.network.hangUpConnections(group);
        yield () -> {};
      }
      case KILL, POWER_LOSS -> {
        boolean losingPower = fault.kind() == Fault.Kind.POWER_LOSS;
        hosts.forEach(host -> host.crash(losingPower));
        yield () -> hosts.forEach(host -> host.endCrash(losingPower));
      }
      case PAUSE -> {
        hosts.forEach(host -> host.pause(true));
        yield () -> hosts.forEach(host -> host.pause(false));
      }
      case CLOCK_SKEW -> {
        Strength.Skew skew = Strength.skew(run.seed, fault);
        long step = skew.stepNanos();
        long rate = skew.partsPerMillion();
        hosts.forEach(host -> host.skew(step, rate));
        yield () -> hosts.forEach(host -> host.skew(-step, -rate));
      }
    };
  }

  private Runnable impair(Impairment impairment) {
    run.network.impair(impairment);
    return () -> run.network.heal(impairment);
  }

  public void awaitCalm() {
    Task.current();
    while (unfinished > 0) {
      CompletableFuture<Boolean> calm = new CompletableFuture<>();
      awaitingCalm.add(calm);
      try {
        Async.await(calm);
      } catch (Exception refused) {
        throw Sneaky.<RuntimeException>rethrow(refused);
      }
    }
  }
}
