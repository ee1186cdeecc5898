package io.dueloop.sim;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.Sneaky;
import io.dueloop.sim.internal.events.Draws;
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

/** Begins and ends the faults of one run, and knows when the last is over. */
final class Faults {
  private static final long LEAST_DELAY_NANOS = MILLISECONDS.toNanos(10);
  private static final long MOST_DELAY_NANOS = SECONDS.toNanos(2);
  private static final long MOST_WALL_STEP_NANOS = MINUTES.toNanos(1);
  private static final long MOST_PARTS_PER_MILLION = 100_000;

  /** In the order in which they began. */
  final List<Fault> begun = new ArrayList<>();

  private final Run run;
  private final List<CompletableFuture<Boolean>> awaitingCalm = new ArrayList<>();

  /** How many faults have an end that is still to come. */
  private int unfinished;

  Faults(Run run) {
    this.run = run;
  }

  void inject(Fault given) {
    Fault fault =
        new Fault(given.kind, given.hosts, Math.max(given.start, run.events.now()), given.length);
    List<Host> hosts = fault.hosts.stream().map(run::host).toList();
    if (fault.kind.isCrash() && hosts.stream().anyMatch(host -> host.isClient)) {
      throw new IllegalArgumentException(
          fault.subject()
              + " would crash a client, whose main must return. Declare it with sim.host.");
    }
    long end = Nanos.plus(fault.start, fault.length);
    unfinished += end == Nanos.NEVER ? 0 : 1;
    run.afterBoots(
        fault.start,
        () -> {
          begun.add(fault);
          run.history.add("", fault.subject(), fault.kind.isInstant() ? "" : "begins");
          Runnable heal = begin(fault, hosts);
          if (end != Nanos.NEVER) {
            run.events.at(end, () -> end(fault, heal));
          }
        });
  }

  private void end(Fault fault, Runnable heal) {
    if (!fault.kind.isInstant()) {
      run.history.add("", fault.subject(), "ends");
    }
    unfinished--;
    heal.run();
    if (unfinished == 0) {
      awaitingCalm.forEach(calm -> calm.complete(true));
      awaitingCalm.clear();
    }
  }

  /** Returns what ends it. Its strength does not depend on its length, which shrinking changes. */
  private Runnable begin(Fault fault, List<Host> hosts) {
    Draws strength = new Draws(run.seed, fault.subject(), Long.toString(fault.start));
    Set<Node> group =
        hosts.stream().map(host -> host.node).collect(Collectors.toCollection(LinkedHashSet::new));
    return switch (fault.kind) {
      case PARTITION -> impair(new Impairment(Impairment.Effect.CUT, group, 0));
      case ONE_WAY -> impair(new Impairment(Impairment.Effect.CUT_OUTBOUND, group, 0));
      case SLOW ->
          impair(
              new Impairment(
                  Impairment.Effect.DELAY,
                  group,
                  strength.spread(LEAST_DELAY_NANOS, MOST_DELAY_NANOS)));
      case LOSS -> impair(new Impairment(Impairment.Effect.LOSS, group, strength.between(10, 60)));
      case RESET -> {
        run.network.resetConnections(group);
        yield () -> {};
      }
      case HANG_UP -> {
        run.network.hangUpConnections(group);
        yield () -> {};
      }
      case KILL, POWER_LOSS -> {
        boolean losingPower = fault.kind == Fault.Kind.POWER_LOSS;
        hosts.forEach(host -> host.crash(losingPower));
        yield () -> hosts.forEach(host -> host.endCrash(losingPower));
      }
      case PAUSE -> {
        hosts.forEach(host -> host.pause(true));
        yield () -> hosts.forEach(host -> host.pause(false));
      }
      case CLOCK_SKEW -> {
        long step =
            strength.spread(MILLISECONDS.toNanos(1), MOST_WALL_STEP_NANOS)
                * (strength.oneIn(2) ? 1 : -1);
        long rate = strength.between(-MOST_PARTS_PER_MILLION, MOST_PARTS_PER_MILLION);
        hosts.forEach(host -> host.skew(step, rate));
        yield () -> hosts.forEach(host -> host.skew(-step, -rate));
      }
    };
  }

  private Runnable impair(Impairment impairment) {
    run.network.impair(impairment);
    return () -> run.network.heal(impairment);
  }

  void awaitCalm() {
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
