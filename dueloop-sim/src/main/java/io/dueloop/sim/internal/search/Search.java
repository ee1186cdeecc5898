package io.dueloop.sim.internal.search;

import static java.util.Objects.requireNonNull;

import io.dueloop.sim.internal.events.EventLog;
import io.dueloop.sim.internal.fault.FaultSchedule;
import io.dueloop.sim.internal.fault.PlannedFault;
import io.dueloop.sim.internal.report.FailureMessage;
import io.dueloop.sim.internal.report.ReportedFailure;
import io.dueloop.sim.internal.run.Outcome;
import io.dueloop.sim.internal.run.Run;
import io.dueloop.sim.internal.run.SimThread;
import io.dueloop.sim.internal.run.Token;
import io.dueloop.sim.internal.run.Verdict;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Runs a scenario for many seeds, or for one token, on the simulation's thread. */
public final class Search {
  private static final int SEEDS_RUN_TWICE = 5;

  private final SimThread thread;
  private final Run.SetUp scenario;
  private final Map<String, Integer> sometimes = new LinkedHashMap<>();
  private Duration virtualTime = Duration.ZERO;
  private int runs;

  public Search(SimThread thread, Run.SetUp scenario) {
    this.thread = thread;
    this.scenario = scenario;
  }

  public Totals explore(Seeds seeds) {
    Outcome last = null;
    Corpus corpus = new Corpus();
    for (int index = 0; index < seeds.size(); index++) {
      thread.setProgress(index + " of " + seeds.size() + " seeds have passed");
      long seed = seeds.get(index);
      Corpus.Entry parent = corpus.pick(seed);
      FaultSchedule schedule =
          parent == null
              ? FaultSchedule.of(seed)
              : FaultSchedule.branching(parent.faults(), parent.time(), seed);
      last =
          thread.play(
              new Run(
                  thread,
                  parent == null ? seed : parent.seed(),
                  schedule,
                  index < SEEDS_RUN_TWICE,
                  null),
              scenario);
      if (last.verdict() != null) {
        throw shrink(last);
      }
      if (index < SEEDS_RUN_TWICE) {
        checkRepeats(last, null);
      }
      count(last);
      corpus.add(last, schedule);
    }
    List<String> missed =
        sometimes.entrySet().stream()
            .filter(claim -> claim.getValue() == 0)
            .map(Map.Entry::getKey)
            .toList();
    if (last != null && !missed.isEmpty() && seeds.shards() == 1) {
      throw FailureMessage.neverHeld(missed, runs, last);
    }
    return totals();
  }

  public Totals replay(Token token) {
    Outcome outcome = run(token.seed(), token.faults(), true, null);
    String note =
        outcome.eventLog().digest() == token.digest()
            ? ""
            : "The events differ from those of the token. The code has changed since, or depends on something that differs between JVMs, such as the order of Set.of.";
    if (outcome.verdict() != null) {
      throw FailureMessage.of(outcome, outcome.verdict(), note);
    }
    if (!note.isEmpty()) {
      System.err.println("The replay has passed. " + note);
    }
    count(outcome);
    return totals();
  }

  private Outcome run(
      long seed, List<PlannedFault> faults, boolean recorded, @Nullable EventLog earlier) {
    return thread.play(
        new Run(thread, seed, FaultSchedule.exactly(faults), recorded, earlier), scenario);
  }

  private ReportedFailure shrink(Outcome failure) {
    Verdict verdict = requireNonNull(failure.verdict());
    if (verdict.identity().equals(Verdict.NOT_REPEATABLE)) {
      return FailureMessage.of(failure, verdict, "");
    }
    thread.setProgress("seed " + failure.seed() + " has failed, and is being shrunk");
    Outcome again = recordAgain(failure);
    checkRepeats(again, verdict);
    Outcome least =
        new Shrinker(
                again,
                schedule ->
                    thread.play(new Run(thread, failure.seed(), schedule, false, null), scenario))
            .shrink();
    Outcome shown = least == again ? again : recordAgain(least);
    int planned = failure.planned().size();
    String note =
        "Run "
            + (runs + 1)
            + " of the search has failed."
            + (planned == 0
                ? ""
                : " Shrinking has left "
                    + shown.planned().size()
                    + " of the seed's "
                    + planned
                    + " faults.");
    return FailureMessage.of(shown, requireNonNull(shown.verdict()), note);
  }

  /** Runs a failure again with a recording, and throws unless it fails in the same way. */
  private Outcome recordAgain(Outcome failure) {
    Outcome again = run(failure.seed(), failure.planned(), true, null);
    if (!again.failsAs(failure) || again.eventLog().digest() != failure.eventLog().digest()) {
      checkRepeats(again, failure.verdict());
      throw FailureMessage.notRepeatable(again, null, failure.verdict());
    }
    return again;
  }

  /** Runs a recorded run again, and throws if its events differ. */
  private void checkRepeats(Outcome first, @Nullable Verdict original) {
    Outcome second = run(first.seed(), first.planned(), true, first.eventLog());
    EventLog.Difference difference = second.eventLog().difference();
    if (second.verdict() != null && second.verdict().identity().equals(Verdict.NOT_REPEATABLE)) {
      throw FailureMessage.of(second, second.verdict(), "");
    }
    if (difference != null || (second.verdict() == null) != (first.verdict() == null)) {
      throw FailureMessage.notRepeatable(
          second, difference, original != null ? original : second.verdict());
    }
  }

  private void count(Outcome outcome) {
    runs++;
    virtualTime = virtualTime.plusNanos(outcome.time());
    outcome
        .sometimes()
        .forEach((claim, held) -> sometimes.merge(claim, held ? 1 : 0, Integer::sum));
  }

  private Totals totals() {
    return new Totals(runs, virtualTime, Collections.unmodifiableMap(sometimes));
  }
}
