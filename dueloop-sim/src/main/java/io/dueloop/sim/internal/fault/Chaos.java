package io.dueloop.sim.internal.fault;

import io.dueloop.sim.Fault;
import io.dueloop.sim.internal.events.Draws;
import io.dueloop.sim.internal.fault.Victims.Sides;
import java.util.ArrayList;
import java.util.Collections;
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
  final List<Fault.Kind> reboots;

  /** Whether partitions were asked for, whether or not they are in this mix. */
  private final boolean mayPartition;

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
    mayPartition = allowed.contains(Fault.Kind.PARTITION);
    this.inject = inject;
    List<Fault.Kind> lots = new ArrayList<>();
    allowed.stream()
        .distinct()
        .sorted()
        .filter(kind -> !victims.of(kind).isEmpty())
        .forEach(kind -> lots.addAll(Collections.nCopies(weight(kind), kind)));
    draws.shuffle(lots);
    List<Fault.Kind> possible = lots.stream().distinct().toList();
    kinds =
        possible.isEmpty() ? possible : possible.subList(0, (int) draws.spread(1, possible.size()));
    longest = draws.oneIn(2) ? LONGEST_MICROS : draws.spread(4 * SHORTEST_MICROS, LONGEST_MICROS);
  }

  /** Partitions come in many shapes, and crashes at many points, so more runs have those. */
  private static int weight(Fault.Kind kind) {
    return switch (kind) {
      case PARTITION, POWER_LOSS -> 3;
      case KILL -> 2;
      default -> 1;
    };
  }

  /** Plans faults at random times, whatever the hosts will be doing then. */
  public void addAtRandomTimes() {
    List<Fault.Kind> forgetful = kinds.stream().filter(FaultSpec::mayLoseState).toList();
    if (mayPartition && victims.servers.size() >= 3 && !forgetful.isEmpty() && draws.oneIn(4)) {
      strikeSoleWitness(draws.pick(forgetful));
      return; // More faults would mostly keep the others from doing anything to forget.
    }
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

  /**
   * Cuts off a server, and then another in its place. A third is then alone in having seen both
   * majorities, and it suffers this kind at the turn. At other times its peers would make up for
   * what it forgets.
   */
  private void strikeSoleWitness(Fault.Kind kind) {
    List<String> order = victims.shuffled(victims.servers);
    int minority = (order.size() - 1) / 2;
    Sides witnesses = Sides.of(order.subList(2 * minority, order.size()));
    long during = until - from;
    long before = draws.between(during / 8, during / 3) + 1;
    long turn = from + before + draws.below(during / 4 + 1);
    long down = draws.spread(1 + during / 512, 1 + during / 16);
    put(Fault.Kind.PARTITION, Sides.of(order.subList(0, minority)), turn - before, before, 0);
    put(Fault.Kind.PARTITION, Sides.of(order.subList(minority, 2 * minority)), turn, end - turn, 0);
    if (FaultSpec.isCrash(kind)) {
      put(kind, witnesses, turn, down, 0);
      return;
    }
    long lead = draws.between(1, before);
    put(kind, witnesses, turn - lead, draws.between(1, lead), 0);
    if (!reboots.isEmpty()) {
      put(draws.pick(reboots), witnesses, turn, down, 0);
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

  /** Adds a fault, and perhaps what brings out its harm. */
  void add(Fault.Kind kind, Sides sides, long start, long length, int diskCall) {
    // What a stall holds up does harm mostly after its sender has given up and gone on.
    boolean outlasts = kind == Fault.Kind.STALL && !draws.oneIn(4);
    long longer = outlasts ? draws.spread((end - from) / 16 + 1, (end - from) / 2 + 1) : 0;
    put(kind, sides, start, Math.max(length, longer), diskCall);
    if (FaultSpec.isLatent(kind) && !reboots.isEmpty() && draws.oneIn(2)) {
      addRebootsAfter(sides.hosts(), start);
    } else if (diskCall > 0 && reboots.contains(kind) && draws.oneIn(3)) {
      addRebootsAfter(sides.hosts(), start + length); // A bad repair shows at the boot after it.
    } else if (kind == Fault.Kind.PARTITION) {
      victims
          .lastToHeal(sides)
          .ifPresent(link -> put(kind, link, start, length + draws.between(length, 4 * length), 0));
    }
  }

  /** Adds just this fault, unless its start is too late. */
  void put(Fault.Kind kind, Sides sides, long start, long length, int diskCall) {
    if (start < until) {
      long nanos = Math.min(length, end - start) * 1_000;
      inject.accept(
          new FaultSpec(kind, sides.hosts(), start * 1_000, nanos, diskCall)
              .withHosts(sides.hosts(), sides.farSide()));
    }
  }

  /**
   * Damage to a disk shows once it is read back, and in a cluster perhaps only if no memory holds a
   * good copy. Hosts that may not all be down at once can still reboot in turn.
   */
  private void addRebootsAfter(List<String> damaged, long time) {
    Fault.Kind kind = draws.pick(reboots);
    List<String> hosts = draws.oneIn(3) ? victims.of(kind) : damaged;
    long start = time + draws.spread(SHORTEST_MICROS, Math.max(SHORTEST_MICROS, until - time));
    if (hosts.size() == 1 || hosts.size() > MOST_FAULTS / 4 || draws.oneIn(2)) {
      put(kind, Sides.of(hosts), start, drawLength(), 0);
      return;
    }
    long step = draws.spread(2, Math.max(2, (until - start) / hosts.size()));
    for (String host : victims.shuffled(hosts)) {
      put(kind, Sides.of(List.of(host)), start, step / 2, 0);
      start += step;
    }
  }
}
