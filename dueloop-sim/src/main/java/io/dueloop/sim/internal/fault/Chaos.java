package io.dueloop.sim.internal.fault;

import io.dueloop.sim.Fault;
import io.dueloop.sim.internal.events.Draws;
import io.dueloop.sim.internal.fault.Victims.Sides;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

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

  final Victims victims;

  /** The crashes that were asked for and keep the disk, whether or not they are in this mix. */
  private final List<Fault.Kind> reboots;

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
    victims = new Victims(draws, hosts);
    reboots = Stream.of(Fault.Kind.KILL, Fault.Kind.POWER_LOSS).filter(allowed::contains).toList();
    this.inject = inject;
    List<Fault.Kind> possible =
        new ArrayList<>(
            allowed.stream()
                .distinct()
                .sorted()
                .filter(kind -> !victims.of(kind).isEmpty())
                .toList());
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
    if (kinds.contains(Fault.Kind.PARTITION) && draws.oneIn(3)) {
      leaveRing();
    }
    for (long left = draws.between(1, draws.spread(4, MOST_FAULTS)); left > 0; left--) {
      addAtRandomTime();
    }
  }

  void addAtRandomTime() {
    Fault.Kind kind = draws.pick(kinds);
    add(kind, victims.any(kind), draws.between(from, until - 1), drawLength(), 0);
  }

  /** Cuts hosts off one after another, and heals them in another order. */
  private void cutOffOneByOne() {
    List<String> order = victims.shuffled(victims.of(Fault.Kind.PARTITION));
    long during = until - from;
    long turn = from + draws.between(during / 4, during / 2);
    long reach = Math.max(1, draws.between(during / 16, during / 4));
    for (String host : order.subList(0, Math.min(order.size(), MOST_FAULTS / 4))) {
      long start = Math.max(from, turn - draws.between(1, reach));
      add(
          Fault.Kind.PARTITION,
          Sides.of(List.of(host)),
          start,
          turn + draws.between(1, reach) - start,
          0);
    }
  }

  private void leaveRing() {
    long start = draws.between(from, until - 1);
    long length = drawLength();
    victims.ring().stream()
        .limit(MOST_FAULTS)
        .forEach(cut -> add(Fault.Kind.PARTITION, cut, start, length, 0));
  }

  long drawLength() {
    return draws.spread(SHORTEST_MICROS, longest);
  }

  /** Adds a fault, unless its start is too late. */
  void add(Fault.Kind kind, Sides sides, long start, long length, int diskCall) {
    if (start >= until) {
      return;
    }
    FaultSpec fault =
        new FaultSpec(
                kind, sides.hosts(), start * 1_000, Math.min(length, end - start) * 1_000, diskCall)
            .withHosts(sides.hosts(), sides.farSide());
    inject.accept(fault);
    if (FaultSpec.isLatent(kind) && !reboots.isEmpty() && draws.oneIn(2)) {
      addRebootAfter(fault);
    }
  }

  /**
   * Damage to a disk shows once it is read back, and in a cluster perhaps only if no memory holds a
   * good copy.
   */
  private void addRebootAfter(FaultSpec damage) {
    Fault.Kind kind = draws.pick(reboots);
    long start = damage.start() / 1_000;
    add(
        kind,
        Sides.of(draws.oneIn(3) ? victims.of(kind) : damage.hosts()),
        start + draws.spread(SHORTEST_MICROS, Math.max(SHORTEST_MICROS, until - start)),
        drawLength(),
        0);
  }
}
