package io.dueloop.sim;

import io.dueloop.sim.internal.events.Draws;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Runs that reached a rare claim of {@code sometimes} while faults could still come. A bug that
 * needs two rare things is found far sooner by going on from the first than by starting afresh.
 */
final class Corpus {
  private static final int RARE_ONE_IN = 8;
  private static final int KEPT_FOR_EACH_CLAIM = 16;

  /**
   * Up to {@code time}, a run with this seed and these faults goes as the one that reached the
   * claim.
   */
  record Lead(long seed, List<PlannedFault> faults, long time) {}

  private static final class Claim {
    final List<Lead> latest = new ArrayList<>();
    int freshRuns;
  }

  private final Map<String, Claim> claims = new LinkedHashMap<>();
  private int freshRuns;

  /** Takes the leads of a run that has passed, except those that it has only repeated. */
  void add(Outcome outcome, FaultSchedule script) {
    int fresh = script.from() == 0 ? 1 : 0;
    freshRuns += fresh;
    outcome
        .reachedInChaos()
        .forEach(
            (name, time) -> {
              if (fresh == 1 || time > script.from()) {
                Claim claim = claims.computeIfAbsent(name, absent -> new Claim());
                claim.freshRuns += fresh;
                claim.latest.add(new Lead(outcome.seed(), outcome.planned(), time));
                if (claim.latest.size() > KEPT_FOR_EACH_CLAIM) {
                  claim.latest.remove(0);
                }
              }
            });
  }

  /** One to follow, for a third of the seeds, or null for a fresh run. */
  @Nullable Lead pick(long seed) {
    Draws draws = new Draws(seed, "lead");
    List<Claim> rare =
        claims.values().stream()
            .filter(claim -> (long) claim.freshRuns * RARE_ONE_IN < freshRuns)
            .toList();
    return rare.isEmpty() || !draws.oneIn(3) ? null : draws.pick(draws.pick(rare).latest);
  }
}
