package io.dueloop.sim.internal.search;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.util.Nanos;
import io.dueloop.sim.internal.events.EventLog;
import io.dueloop.sim.internal.fault.FaultSchedule;
import io.dueloop.sim.internal.report.FailureMessage;
import io.dueloop.sim.internal.report.ReportedFailure;
import io.dueloop.sim.internal.run.Outcome;
import io.dueloop.sim.internal.run.Run;
import io.dueloop.sim.internal.run.SimThread;
import io.dueloop.sim.internal.run.Token;
import io.dueloop.sim.internal.run.Verdict;
import org.jspecify.annotations.Nullable;

/** Runs a scenario for many seeds, or for one token, on the simulation's thread. */
public final class Search {
  private static final int SEEDS_RUN_TWICE = 5;

  /** A scenario's runs may differ in length, so what one has shown is soon tried afresh. */
  private static final int SEEDS_PER_HORIZON = 8;

  private final SimThread thread;
  private final Run.SetUp scenario;
  private final Tally tally = new Tally();

  /** When the latest run that met no fault ended, and for how many more seeds that is assumed. */
  private long horizon;

  private int seedsWithHorizon;

  public Search(SimThread thread, Run.SetUp scenario) {
    this.thread = thread;
    this.scenario = scenario;
  }

  public Totals explore(Seeds seeds) {
    Outcome last = null;
    Corpus corpus = new Corpus();
    for (int index = 0; index < seeds.size(); index++) {
      thread.setProgress(index + " of " + seeds.size() + " seeds have passed");
      last = trySeed(seeds.get(index), corpus, index < SEEDS_RUN_TWICE);
    }
    String empty = tally.whyEmpty(seeds.shards() > 1);
    if (last != null && empty != null) {
      throw FailureMessage.testedNothing(
          empty, last.eventLog().isRecorded() ? last : rerun(last.token(), null));
    }
    return tally.totals();
  }

  /**
   * A run that ends before its first fault has tested little. So its seed runs again, with faults
   * that begin within the time that it took, and so do those of the next few seeds.
   */
  private Outcome trySeed(long seed, Corpus corpus, boolean twice) {
    Corpus.Entry parent = corpus.pick(seed);
    long expectedEnd = Nanos.NEVER;
    if (seedsWithHorizon > 0) {
      seedsWithHorizon--;
      expectedEnd = horizon;
    }
    FaultSchedule schedule =
        parent == null
            ? FaultSchedule.of(seed, expectedEnd)
            : FaultSchedule.branching(parent.faults(), parent.time(), seed);
    Outcome outcome = pass(parent == null ? seed : parent.seed(), schedule, twice);
    Outcome calm = null;
    if (parent == null
        && !outcome.metChaos()
        && outcome.planned().stream().anyMatch(outcome::hasVictim)) {
      calm = outcome;
      horizon = calm.time();
      seedsWithHorizon = SEEDS_PER_HORIZON - 1;
      outcome = pass(seed, FaultSchedule.of(seed, horizon), twice);
    }
    if (twice) {
      checkRepeats(outcome, null);
    }
    tally.add(outcome, calm);
    corpus.add(outcome, schedule);
    return outcome;
  }

  /** Plays a run, and throws unless it passes. */
  private Outcome pass(long seed, FaultSchedule schedule, boolean recorded) {
    Outcome outcome = thread.play(new Run(thread, seed, schedule, recorded, null), scenario);
    if (outcome.verdict() != null) {
      throw shrink(outcome);
    }
    return outcome;
  }

  public Totals replay(Token token) {
    Outcome outcome = rerun(token, null);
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
    tally.add(outcome, null);
    return tally.totals();
  }

  /** Plays and records the run that a token describes. */
  private Outcome rerun(Token token, @Nullable EventLog earlier) {
    FaultSchedule schedule = FaultSchedule.exactly(token.faults(), token.mishaps());
    return thread.play(new Run(thread, token.seed(), schedule, true, earlier), scenario);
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
                (schedules, wanted) -> {
                  for (int i = 0; i < schedules.size(); i++) {
                    Outcome outcome =
                        thread.play(
                            new Run(thread, failure.seed(), schedules.get(i), false, null),
                            scenario);
                    if (wanted.test(outcome)) {
                      return new Shrinker.Found(i, outcome);
                    }
                  }
                  return null;
                })
            .shrink();
    Outcome shown = least == again ? again : recordAgain(least);
    int planned = failure.planned().size();
    String note =
        "Run "
            + (tally.runs() + 1)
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
    Outcome again = rerun(failure.token(), null);
    if (!again.failsAs(failure) || again.eventLog().digest() != failure.eventLog().digest()) {
      checkRepeats(again, failure.verdict());
      throw FailureMessage.notRepeatable(again, null, failure.verdict());
    }
    return again;
  }

  /** Runs a recorded run again, and throws if its events differ. */
  private void checkRepeats(Outcome first, @Nullable Verdict original) {
    Outcome second = rerun(first.token(), first.eventLog());
    EventLog.Difference difference = second.eventLog().difference();
    if (second.verdict() != null && second.verdict().identity().equals(Verdict.NOT_REPEATABLE)) {
      throw FailureMessage.of(second, second.verdict(), "");
    }
    if (difference != null || (second.verdict() == null) != (first.verdict() == null)) {
      throw FailureMessage.notRepeatable(
          second, difference, original != null ? original : second.verdict());
    }
  }
}
