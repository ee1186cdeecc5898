package io.dueloop.sim.internal.fault;

import io.dueloop.sim.Fault;
import io.dueloop.sim.internal.events.Draws;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * What one call of {@code Simulation.chaos} may do in one run: its span of time, and its mix of
 * faults. Each run uses only some of the kinds, and has its own limit on their length, since a mix
 * of everything tends to hide what one fault would show. Times are whole microseconds, which is how
 * a token stores them.
 */
public final class Chaos {
  static final int MOST_FAULTS = 32;
  private static final long SHORTEST_MICROS = 1_000;
  private static final long LONGEST_MICROS = 40_000_000;

  public final Draws draws;
  final long from;

  /** Faults begin before this. */
  final long until;

  /** They are over by this, which is later if the run is expected to end before the chaos does. */
  private final long end;

  /** Empty if no host can suffer any of those that were asked for. */
  public final List<Fault.Kind> kinds;

  private final List<FaultTarget> hosts;
  private final Consumer<FaultSpec> inject;
  private final long longest;

  public Chaos(
      Draws draws,
      long fromNanos,
      long endNanos,
      long horizonNanos,
      List<Fault.Kind> allowed,
      List<FaultTarget> hosts,
      Consumer<FaultSpec> inject) {
    this.draws = draws;
    this.from = fromNanos / 1_000;
    this.end = Math.max(from + 1, endNanos / 1_000);
    this.until = Math.max(from + 1, Math.min(end, horizonNanos / 1_000));
    this.hosts = hosts;
    this.inject = inject;
    List<Fault.Kind> possible =
        new ArrayList<>(
            allowed.stream().distinct().sorted().filter(kind -> !victims(kind).isEmpty()).toList());
    draws.shuffle(possible);
    kinds =
        possible.isEmpty() ? possible : possible.subList(0, (int) draws.spread(1, possible.size()));
    longest = draws.oneIn(2) ? LONGEST_MICROS : draws.spread(4 * SHORTEST_MICROS, LONGEST_MICROS);
  }

  /** Plans faults at random times, whatever the hosts will be doing then. */
  public void addAtRandomTimes() {
    if (kinds.contains(Fault.Kind.PARTITION) && draws.oneIn(3)) {
      cutOffOneByOne();
    }
    for (long left = draws.between(1, draws.spread(4, MOST_FAULTS)); left > 0; left--) {
      addAtRandomTime();
    }
  }

  void addAtRandomTime() {
    Fault.Kind kind = draws.pick(kinds);
    add(kind, someVictims(kind), draws.between(from, until - 1), drawLength(), 0);
  }

  /** Cuts hosts off one after another, and heals them in another order. */
  private void cutOffOneByOne() {
    List<String> order = new ArrayList<>(victims(Fault.Kind.PARTITION));
    draws.shuffle(order);
    long during = until - from;
    long turn = from + draws.between(during / 4, during / 2);
    long reach = Math.max(1, draws.between(during / 16, during / 4));
    for (String host : order.subList(0, Math.min(order.size(), MOST_FAULTS / 4))) {
      long start = Math.max(from, turn - draws.between(1, reach));
      add(Fault.Kind.PARTITION, List.of(host), start, turn + draws.between(1, reach) - start, 0);
    }
  }

  private List<String> victims(Fault.Kind kind) {
    return hosts.stream().filter(host -> host.canSuffer(kind)).map(FaultTarget::name).toList();
  }

  /** Mostly one. Else up to half of them, or for a crash, up to all. */
  List<String> someVictims(Fault.Kind kind) {
    List<String> order = new ArrayList<>(victims(kind));
    draws.shuffle(order);
    int most = FaultSpec.isCrash(kind) ? order.size() : (order.size() + 1) / 2;
    int count = draws.oneIn(4) ? (int) draws.between(1, most) : 1;
    return order.stream().limit(count).sorted().toList();
  }

  long drawLength() {
    return draws.spread(SHORTEST_MICROS, longest);
  }

  /** Adds a fault, unless its start is too late. */
  void add(Fault.Kind kind, List<String> names, long start, long length, int diskCall) {
    if (start < until) {
      inject.accept(
          new FaultSpec(
              kind, names, start * 1_000, Math.min(length, end - start) * 1_000, diskCall));
    }
  }
}
