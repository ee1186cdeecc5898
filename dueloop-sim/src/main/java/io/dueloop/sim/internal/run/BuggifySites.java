package io.dueloop.sim.internal.run;

import io.dueloop.sim.internal.events.Draws;
import io.dueloop.sim.internal.events.Mishap;
import io.dueloop.sim.internal.events.Mishaps;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The answers to one host's calls of {@code SimHost.buggify}. As in FoundationDB, a run uses only
 * some of the sites, and the same ones on all hosts. Each true answer is a mishap, so it is listed,
 * shrunk and stored in the token.
 */
final class BuggifySites {
  /** A site's odds in one run: true for one call in so many, or never for 0. */
  private static final List<Integer> ODDS = List.of(0, 0, 0, 2, 4, 16, 64);

  /** The odds halve after so many, so that a busy site does not spend them all at the start. */
  private static final int HITS_PER_HALVING = 2;

  private static final int MOST_HALVINGS = 20;

  private final class Site {
    final Draws draws;
    final Mishaps.Source mishaps;
    final int odds;
    int hits;

    Site(String name) {
      Run run = host.run;
      odds = new Draws(run.seed, "buggify", name).pick(ODDS);
      draws = new Draws(run.seed, "buggify", name, host.name());
      mishaps = run.mishaps.source(Mishap.Kind.BUGGIFY, host.name(), name);
    }

    boolean hit() {
      if (odds == 0 || !draws.oneIn(odds << Math.min(hits / HITS_PER_HALVING, MOST_HALVINGS))) {
        return false;
      }
      hits++;
      return mishaps.happens("is true");
    }
  }

  private final Host host;
  private final Map<String, Site> sites = new HashMap<>();

  BuggifySites(Host host) {
    this.host = host;
  }

  boolean ask(String site) {
    Run run = host.run;
    boolean hit =
        run.planner.isChaosAt(run.events.now()) && sites.computeIfAbsent(site, Site::new).hit();
    if (hit) {
      run.planner.noted(host.target, site);
    }
    return hit;
  }
}
