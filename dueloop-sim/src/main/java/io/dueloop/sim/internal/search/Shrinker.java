package io.dueloop.sim.internal.search;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import io.dueloop.sim.internal.events.Draws;
import io.dueloop.sim.internal.events.Mishap;
import io.dueloop.sim.internal.events.Mishaps;
import io.dueloop.sim.internal.fault.FaultSchedule;
import io.dueloop.sim.internal.fault.PlannedFault;
import io.dueloop.sim.internal.run.Outcome;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes a failing run's faults fewer and shorter. It drops halves of the list, then quarters, down
 * to single faults, and then halves the length of each that is left. It keeps a change only if the
 * run still fails in the same way. Last, it drops the mishaps as it has dropped faults.
 *
 * <p>A fault may be needed only because it brings about the timing that a later one depends on. So
 * if many are left, it keeps the first few, draws fewer targeted ones of the same kinds, and begins
 * again with any such run that fails in the same way.
 */
final class Shrinker {
  /** A bound in runs and not in time, so that the result is the same on every machine. */
  private static final int MOST_RUNS = 400;

  private static final int MOST_RETARGETED_RUNS = 1_000;

  /** So few faults are easy to follow, and not worth another search. */
  private static final int FEW = 5;

  private static final long SHORTEST_MICROS = 1_000;

  private final Function<FaultSchedule, Outcome> runWith;
  private Outcome best;
  private int runs;

  Shrinker(Outcome failure, Function<FaultSchedule, Outcome> runWith) {
    this.best = failure;
    this.runWith = runWith;
  }

  Outcome shrink() {
    cutDown();
    for (int i = 0; i < MOST_RETARGETED_RUNS && best.planned().size() > FEW; i++) {
      Outcome other =
          runWith.apply(retargeted(new Draws(best.seed(), "shrink", Integer.toString(i))));
      if (other.failsAs(best) && other.planned().size() < best.planned().size()) {
        best = other;
        runs = 0;
        cutDown();
      }
    }
    dropMishaps();
    return best;
  }

  private void dropMishaps() {
    runs = 0;
    dropChunks(
        () -> best.mishaps().stream().map(Mishaps.Happened::mishap).toList(),
        fewer -> attempt(best.planned(), fewer));
    if (best.token().mishaps() != null) {
      cutDown();
    }
  }

  /**
   * Keeps the first few faults, and has fewer than the rest targeted anew, from some time before a
   * later one.
   */
  private FaultSchedule retargeted(Draws draws) {
    List<PlannedFault> faults =
        best.planned().stream()
            .sorted(Comparator.comparingLong(each -> each.fault().start()))
            .toList();
    int kept = (int) draws.below(FEW);
    long earliest = kept == 0 ? 0 : startMicros(faults.get(kept - 1));
    long latest = startMicros(draws.pick(faults.subList(kept, faults.size())));
    long from = MICROSECONDS.toNanos(draws.between(earliest, latest) + 1);
    return FaultSchedule.branching(
            best.planned().stream().filter(faults.subList(0, kept)::contains).toList(),
            from,
            draws.next())
        .limitedTo(faults.stream().map(each -> each.fault().kind()).toList(), faults.size() - 1);
  }

  private static long startMicros(PlannedFault planned) {
    return planned.fault().start() / 1_000;
  }

  private void cutDown() {
    List<PlannedFault> begun =
        best.planned().stream().filter(each -> each.fault().start() <= best.time()).toList();
    if (begun.size() < best.planned().size()) {
      attempt(begun);
    }
    do {
      dropChunks(() -> best.planned(), this::attempt);
    } while (shortenEach() && best.planned().size() > 1);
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

  /** Returns whether any became shorter. */
  private boolean shortenEach() {
    boolean any = false;
    for (int index = 0; index < best.planned().size(); index++) {
      while (index < best.planned().size() && halve(index)) {
        any = true;
      }
    }
    return any;
  }

  private boolean halve(int index) {
    List<PlannedFault> shorter = new ArrayList<>(best.planned());
    PlannedFault planned = shorter.get(index);
    long micros = planned.fault().length() / 1_000 / 2;
    shorter.set(
        index, new PlannedFault(planned.plan(), planned.fault().withLength(micros * 1_000)));
    return micros >= SHORTEST_MICROS && attempt(shorter);
  }

  private boolean attempt(List<PlannedFault> faults) {
    return attempt(faults, best.token().mishaps());
  }

  private boolean attempt(List<PlannedFault> faults, @Nullable List<Mishap> mishaps) {
    if (runs++ >= MOST_RUNS) {
      return false;
    }
    Outcome outcome = runWith.apply(FaultSchedule.exactly(faults, mishaps));
    boolean same = outcome.failsAs(best);
    best = same ? outcome : best;
    return same;
  }
}
