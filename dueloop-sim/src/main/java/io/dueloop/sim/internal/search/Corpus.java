package io.dueloop.sim.internal.search;

import io.dueloop.sim.internal.events.Draws;
import io.dueloop.sim.internal.fault.FaultSchedule;
import io.dueloop.sim.internal.fault.PlannedFault;
import io.dueloop.sim.internal.run.Outcome;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The runs that are worth mutating, as in a fuzzer: those that reached a rare claim of {@code
 * sometimes} while faults could still come. A bug that needs two rare things is found far sooner by
 * going on from the first than by starting afresh.
 */
final class Corpus {
  private static final int RARE_ONE_IN = 8;
  private static final int KEPT_FOR_EACH_CLAIM = 16;

  /**
   * Up to {@code time}, a run with this seed and these faults goes as the one that reached the
   * claim.
   */
  record Entry(long seed, List<PlannedFault> faults, long time) {}

  private static final class Claim {
    final List<Entry> latest = new ArrayList<>();
    int freshRuns;
  }

  private final Map<String, Claim> claims = new LinkedHashMap<>();
  private int freshRuns;

  /** Adds a run that has passed, for each claim that it reached after it branched off. */
  void add(Outcome outcome, FaultSchedule schedule) {
    int fresh = schedule.from() == 0 ? 1 : 0;
    freshRuns += fresh;
    outcome
        .reachedInChaos()
        .forEach(
            (name, time) -> {
              if (fresh == 1 || time > schedule.from()) {
                Claim claim = claims.computeIfAbsent(name, absent -> new Claim());
                claim.freshRuns += fresh;
                claim.latest.add(new Entry(outcome.seed(), outcome.planned(), time));
                if (claim.latest.size() > KEPT_FOR_EACH_CLAIM) {
                  claim.latest.remove(0);
                }
              }
            });
  }

  /** One to branch from, for a third of the seeds, or null for a fresh run. */
  @Nullable Entry pick(long seed) {
    Draws draws = new Draws(seed, "lead"); // Another label would change what each seed finds.
    List<Claim> rare =
        claims.values().stream()
            .filter(claim -> (long) claim.freshRuns * RARE_ONE_IN < freshRuns)
            .toList();
    return rare.isEmpty() || !draws.oneIn(3) ? null : draws.pick(draws.pick(rare).latest);
  }
}
