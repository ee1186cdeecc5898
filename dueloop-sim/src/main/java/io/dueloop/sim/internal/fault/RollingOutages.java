package io.dueloop.sim.internal.fault;

import io.dueloop.sim.Fault;
import io.dueloop.sim.internal.events.Draws;
import io.dueloop.sim.internal.fault.Victims.Sides;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps a cluster at a bare majority, and changes who is out again and again. So at each turn a
 * server has to catch up, and no spare copy makes up for what goes wrong in that. In half the runs
 * one of the majority may also crash at one of its first disk calls, and stay down for the turn.
 *
 * <p>Independent faults form such a chain once in thousands of seeds, which is too seldom where a
 * seed boots whole programs.
 */
public final class RollingOutages {
  private static final List<Fault.Kind> OUTAGES =
      List.of(Fault.Kind.PARTITION, Fault.Kind.KILL, Fault.Kind.POWER_LOSS, Fault.Kind.PAUSE);

  private static final int FEWEST_TURNS = 5;
  private static final int MOST_TURNS = 12;
  private static final int MOST_DISK_CALLS = 16;

  private final Chaos chaos;
  private final Draws draws;
  private final List<Fault.Kind> kinds;

  public RollingOutages(Chaos chaos) {
    this.chaos = chaos;
    draws = chaos.draws;
    kinds = chaos.kinds.stream().filter(OUTAGES::contains).toList();
  }

  public boolean arePossible() {
    return chaos.victims.servers.size() >= 3 && !kinds.isEmpty();
  }

  public void add() {
    long usual = (chaos.until - chaos.from) / draws.between(FEWEST_TURNS, MOST_TURNS) + 2;
    boolean crashes = !chaos.reboots.isEmpty() && draws.oneIn(2);
    int minority = (chaos.victims.servers.size() - 1) / 2;
    List<String> out = List.of();
    for (long start = chaos.from + draws.below(usual); start < chaos.until; ) {
      long length = draws.between(usual / 2, usual + usual / 2);
      List<String> order = new ArrayList<>(chaos.victims.servers);
      order.removeAll(out);
      draws.shuffle(order);
      out = List.copyOf(order.subList(0, minority));
      chaos.put(draws.pick(kinds), Sides.of(out), start, length, 0);
      if (crashes && draws.oneIn(2)) {
        crashAtDiskCall(out, start, length);
      }
      start += length;
    }
  }

  private void crashAtDiskCall(List<String> out, long start, long length) {
    List<String> majority = new ArrayList<>(chaos.victims.servers);
    majority.removeAll(out);
    Sides victim = Sides.of(List.of(draws.pick(majority)));
    chaos.put(
        draws.pick(chaos.reboots), victim, start, length, (int) draws.between(1, MOST_DISK_CALLS));
  }
}
