package io.dueloop.sim.internal.search;

import io.dueloop.sim.internal.events.Draws;
import io.dueloop.sim.internal.events.Mishap;
import io.dueloop.sim.internal.events.Mishaps;
import io.dueloop.sim.internal.fault.FaultSchedule;
import io.dueloop.sim.internal.fault.FaultSpec;
import io.dueloop.sim.internal.fault.PlannedFault;
import io.dueloop.sim.internal.fault.Strength;
import io.dueloop.sim.internal.run.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a failing run's faults fewer and smaller, and keeps a change only if the run still fails in
 * the same way. It drops halves of the list, then quarters, down to single faults. One that is left
 * may only bring about the timing that another depends on, so it then tries {@link Variations} with
 * fewer faults. Last, it takes hosts out of each fault, halves its length, and drops mishaps. That
 * comes last because a fault that is barely long enough seldom works in another place.
 *
 * <p>All bounds are in runs and not in time, so that the result is the same on every machine.
 */
final class Shrinker {
  record Found(int index, Outcome outcome) {}

  /** Plays the failure's seed with other faults. */
  interface Player {
    /** The first of these schedules whose outcome is wanted, if there is one. */
    @Nullable Found first(Stream<FaultSchedule> schedules, Predicate<Outcome> wanted);
  }

  /** For each round of dropping or shortening. */
  private static final int MOST_RUNS = 400;

  /**
   * How many variations may pass in a row, by the number of faults left. A few faults are easy to
   * follow and probably all needed, so they get few runs.
   */
  private static final List<Integer> PATIENCE = List.of(0, 0, 60, 150, 250, 300, 2_000);

  /** Runs of whole programs are slow, so patience also ends after this many turns of threads. */
  private static final long PATIENCE_IN_TURNS = 2_000_000;

  private static final int MOST_VARIATIONS = 4_000;
  private static final long SHORTEST_MICROS = 1_000;

  private final Player player;
  private Outcome best;
  private int runs;
  private int variations;

  Shrinker(Outcome failure, Player player) {
    this.best = failure;
    this.player = player;
  }

  Outcome shrink() {
    do {
      dropFaults();
    } while (vary());
    runs = 0;
    trimFaults();
    runs = 0;
    while (dropMishaps()) {
      dropFaults();
      trimFaults();
    }
    return best;
  }

  /** Returns whether it has found a failure with fewer faults. */
  private boolean vary() {
    Outcome failure = best;
    int size = failure.planned().size();
    long affordable = PATIENCE_IN_TURNS / (failure.eventLog().unlisted() + 1);
    int patience = (int) Math.min(affordable, PATIENCE.get(Math.min(size, PATIENCE.size() - 1)));
    Variations others = new Variations(failure);
    Stream<FaultSchedule> schedules =
        IntStream.range(variations, Math.min(variations + patience, MOST_VARIATIONS))
            .mapToObj(i -> others.draw(new Draws(failure.seed(), "shrink", Integer.toString(i))));
    Found found =
        player.first(schedules, other -> other.failsAs(failure) && other.planned().size() < size);
    if (found != null) {
      best = found.outcome();
      runs = 0;
      attempt(best.planned()); // A run with newly targeted faults has not kept its activity.
      variations += found.index() + 1;
    }
    return found != null;
  }

  /** Returns whether any has gone. */
  private boolean dropMishaps() {
    int before = best.mishaps().size();
    dropChunks(
        () -> best.mishaps().stream().map(Mishaps.Happened::mishap).toList(),
        fewer -> attempt(best.planned(), fewer));
    return best.mishaps().size() < before;
  }

  private void dropFaults() {
    List<PlannedFault> begun =
        best.planned().stream().filter(each -> each.fault().start() <= best.time()).toList();
    if (begun.size() < best.planned().size()) {
      attempt(begun);
    }
    dropChunks(() -> best.planned(), this::attempt);
  }

  private void trimFaults() {
    while (trimEach() && best.planned().size() > 1) {
      dropFaults();
    }
  }

  private <T> void dropChunks(Supplier<List<T>> left, Predicate<List<T>> stillFails) {
    int chunk = left.get().size();
    while (chunk > 0) {
      boolean dropped = false;
      for (int from = 0; runs < MOST_RUNS && from < left.get().size(); ) {
        List<T> fewer = new ArrayList<>(left.get());
        fewer.subList(from, Math.min(from + chunk, fewer.size())).clear();
        if (stillFails.test(fewer)) {
          dropped = true;
        } else {
          from += chunk;
        }
      }
      chunk = chunk == 1 ? (dropped ? 1 : 0) : (chunk + 1) / 2;
    }
  }

  /** Returns whether any became smaller. */
  private boolean trimEach() {
    boolean any = false;
    for (int index = 0; index < best.planned().size(); index++) {
      while (index < best.planned().size() && spareAHost(index)) {
        any = true;
      }
      while (index < best.planned().size() && halve(index)) {
        any = true;
      }
    }
    return any;
  }

  private boolean spareAHost(int index) {
    FaultSpec fault = Strength.pinned(best.seed(), best.planned().get(index).fault());
    for (String host : fault.bothSides()) {
      List<String> near = without(fault.hosts(), host);
      List<String> far = without(fault.farSide(), host);
      boolean keepsItsSides = !near.isEmpty() && far.isEmpty() == fault.farSide().isEmpty();
      if (keepsItsSides && replace(index, fault.withHosts(near, far))) {
        return true;
      }
    }
    return false;
  }

  private static List<String> without(List<String> hosts, String host) {
    return hosts.stream().filter(other -> !other.equals(host)).toList();
  }

  private boolean halve(int index) {
    FaultSpec fault = best.planned().get(index).fault();
    long micros = fault.length() / 1_000 / 2;
    return micros >= SHORTEST_MICROS && replace(index, fault.withLength(micros * 1_000));
  }

  private boolean replace(int index, FaultSpec fault) {
    List<PlannedFault> faults = new ArrayList<>(best.planned());
    faults.set(index, faults.get(index).with(fault));
    return attempt(faults);
  }

  private boolean attempt(List<PlannedFault> faults) {
    return attempt(faults, best.token().mishaps());
  }

  private boolean attempt(List<PlannedFault> faults, @Nullable List<Mishap> mishaps) {
    if (runs++ >= MOST_RUNS) {
      return false;
    }
    Found same = player.first(Stream.of(FaultSchedule.exactly(faults, mishaps)), best::failsAs);
    best = same == null ? best : same.outcome();
    return same != null;
  }
}
