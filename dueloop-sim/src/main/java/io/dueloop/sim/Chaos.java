package io.dueloop.sim;

import io.dueloop.internal.util.Nanos;
import io.dueloop.sim.internal.events.Draws;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Plans faults from a seed. Each plan uses only some of the kinds, since a mix of all at once tends
 * to hide what one of them would show. Times are whole microseconds, which is how a token stores
 * them.
 */
final class Chaos {
  private static final int MOST_FAULTS = 32;
  private static final long SHORTEST_MICROS = 1_000;
  private static final long LONGEST_MICROS = 40_000_000;

  private final Draws draws;
  private final long from;
  private final long during;
  private final List<Host> hosts;
  private final List<Fault> plan = new ArrayList<>();

  private Chaos(Draws draws, long fromNanos, long duringNanos, List<Host> hosts) {
    this.draws = draws;
    this.from = (fromNanos + 999) / 1_000;
    this.during = Math.max(1, Math.min(duringNanos, Nanos.NEVER / 4) / 1_000);
    this.hosts = hosts;
  }

  /** The faults, in the order of their starts. */
  static List<Fault> plan(
      Draws draws, long fromNanos, long duringNanos, List<Fault.Kind> kinds, List<Host> hosts) {
    Chaos chaos = new Chaos(draws, fromNanos, duringNanos, hosts);
    List<Fault.Kind> possible =
        kinds.stream().distinct().sorted().filter(kind -> !chaos.victims(kind).isEmpty()).toList();
    if (!possible.isEmpty()) {
      chaos.fill(possible);
    }
    chaos.plan.sort(Comparator.comparingLong(fault -> fault.start));
    return chaos.plan;
  }

  private void fill(List<Fault.Kind> possible) {
    List<Fault.Kind> kinds = new ArrayList<>(possible);
    draws.shuffle(kinds);
    List<Fault.Kind> chosen = kinds.subList(0, (int) draws.spread(1, kinds.size()));
    if (chosen.contains(Fault.Kind.PARTITION) && draws.oneIn(3)) {
      cutOffOneByOne();
    }
    for (long left = draws.between(1, draws.spread(4, MOST_FAULTS)); left > 0; left--) {
      Fault.Kind kind = draws.pick(chosen);
      long start = draws.below(during);
      add(kind, someOf(victims(kind)), start, draws.spread(SHORTEST_MICROS, LONGEST_MICROS));
    }
  }

  /** Cuts hosts off one after another, and heals them in another order. */
  private void cutOffOneByOne() {
    List<String> order = new ArrayList<>(victims(Fault.Kind.PARTITION));
    draws.shuffle(order);
    long turn = draws.between(during / 4, during / 2);
    long reach = Math.max(1, draws.between(during / 16, during / 4));
    for (String host : order.subList(0, Math.min(order.size(), MOST_FAULTS / 4))) {
      long start = Math.max(0, turn - draws.between(1, reach));
      add(Fault.Kind.PARTITION, List.of(host), start, turn + draws.between(1, reach) - start);
    }
  }

  /** A client's links may fail, but never the client itself. */
  private List<String> victims(Fault.Kind kind) {
    return hosts.stream()
        .filter(host -> !(host.isClient && kind.strikesHosts()))
        .map(Host::name)
        .toList();
  }

  /** Mostly one, and else up to half. */
  private List<String> someOf(List<String> victims) {
    List<String> order = new ArrayList<>(victims);
    draws.shuffle(order);
    int count = draws.oneIn(4) ? (int) draws.between(1, (order.size() + 1) / 2) : 1;
    return order.stream().limit(count).sorted().toList();
  }

  private void add(Fault.Kind kind, List<String> names, long start, long length) {
    plan.add(
        new Fault(kind, names, (from + start) * 1_000, Math.min(length, during - start) * 1_000));
  }
}
