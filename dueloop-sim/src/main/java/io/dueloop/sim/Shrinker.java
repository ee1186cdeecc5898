package io.dueloop.sim;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Makes a failing run's faults fewer and shorter. It drops halves of the list, then quarters, down
 * to single faults, and then halves the length of each that is left. It keeps a change only if the
 * run still fails on the same claim or line.
 */
final class Shrinker {
  /** A bound in runs and not in time, so that the result is the same on every machine. */
  private static final int MOST_RUNS = 400;

  private static final long SHORTEST_MICROS = 1_000;

  private final Function<List<PlannedFault>, Outcome> runWith;
  private Outcome best;
  private int runs;

  Shrinker(Outcome failure, Function<List<PlannedFault>, Outcome> runWith) {
    this.best = failure;
    this.runWith = runWith;
  }

  Outcome shrink() {
    List<PlannedFault> begun =
        best.planned().stream().filter(each -> each.fault().start <= best.time()).toList();
    if (begun.size() < best.planned().size()) {
      attempt(begun);
    }
    do {
      dropChunks();
    } while (shortenEach() && best.planned().size() > 1);
    return best;
  }

  private void dropChunks() {
    int chunk = best.planned().size();
    while (chunk > 0) {
      boolean dropped = false;
      for (int from = 0; from < best.planned().size(); ) {
        List<PlannedFault> fewer = new ArrayList<>(best.planned());
        fewer.subList(from, Math.min(from + chunk, fewer.size())).clear();
        if (attempt(fewer)) {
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
    long micros = planned.fault().length / 1_000 / 2;
    shorter.set(
        index,
        new PlannedFault(
            planned.plan(), planned.fault().lasting(Duration.ofNanos(micros * 1_000))));
    return micros >= SHORTEST_MICROS && attempt(shorter);
  }

  private boolean attempt(List<PlannedFault> faults) {
    if (runs++ >= MOST_RUNS) {
      return false;
    }
    Outcome outcome = runWith.apply(faults);
    boolean same = outcome.failsAs(best);
    best = same ? outcome : best;
    return same;
  }
}
