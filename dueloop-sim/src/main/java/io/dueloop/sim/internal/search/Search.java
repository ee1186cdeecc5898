package io.dueloop.sim.internal.search;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dueloop.sim.internal.fault.FaultSchedule;
import io.dueloop.sim.internal.report.FailureMessage;
import io.dueloop.sim.internal.report.ReportedFailure;
import io.dueloop.sim.internal.run.Agent;
import io.dueloop.sim.internal.run.Outcome;
import io.dueloop.sim.internal.run.Run;
import io.dueloop.sim.internal.run.SimThread;
import io.dueloop.sim.internal.run.Token;
import io.dueloop.sim.internal.run.Verdict;
import java.util.List;
import java.util.function.Function;

/** Has a scenario run for many seeds, or for one token, and reports what came of it. */
public final class Search {
  private final Supervisor supervisor;
  private final Runs runs;
  private final Tally tally = new Tally();

  public Search(Supervisor supervisor, Run.SetUp scenario) {
    this.supervisor = supervisor;
    this.runs = new Runs(scenario);
  }

  public Totals explore(Seeds seeds) {
    Exploration exploration = new Exploration(runs, seeds, tally, supervisor::setProgress);
    supervisor.run(exploration);
    Outcome last = exploration.last();
    if (last != null && last.verdict() != null) {
      throw shrink(last);
    }
    if (seeds.isTimed()) {
      System.err.println(howFar(seeds));
    }
    String empty = tally.whyEmpty(seeds.shards() > 1);
    if (last != null && empty != null) {
      throw FailureMessage.testedNothing(
          empty, last.eventLog().isRecorded() ? last : rerun(last.token()));
    }
    return tally.totals();
  }

  private String howFar(Seeds seeds) {
    return tally.runs()
        + " seeds have passed in a search of up to "
        + NANOSECONDS.toSeconds(seeds.nanos())
        + " s. To go on from there, pass -Ddueloop.sim.seed="
        + seeds.firstAfter(tally.runs())
        + ".";
  }

  public Totals replay(Token token) {
    Outcome outcome = perform(thread -> runs.replay(thread, token));
    String note =
        outcome.eventLog().digest() == token.digest()
            ? ""
            : "The events differ from those of the token. The code has changed since, or depends on something that differs between JVMs, such as "
                + (Agent.isInstalled() ? "the JDK's build." : "the order of Set.of.");
    if (outcome.verdict() != null) {
      throw FailureMessage.of(outcome, outcome.verdict(), note);
    }
    if (!note.isEmpty()) {
      System.err.println("The replay has passed. " + note);
    }
    tally.add(outcome, null);
    return tally.totals();
  }

  private Outcome rerun(Token token) {
    return perform(thread -> runs.rerun(thread, token, null));
  }

  private Outcome perform(Function<SimThread, Outcome> job) {
    FirstWanted only = new FirstWanted(List.of(job).iterator(), any -> true);
    return requireNonNull(only.findWith(supervisor)).outcome();
  }

  private Function<SimThread, Outcome> job(long seed, FaultSchedule schedule) {
    return thread -> runs.play(thread, seed, schedule, false);
  }

  private ReportedFailure shrink(Outcome failure) {
    Verdict verdict = requireNonNull(failure.verdict());
    if (verdict.identity().equals(Verdict.NOT_REPEATABLE)) {
      return FailureMessage.of(failure, verdict, "");
    }
    supervisor.setProgress(
        "seed "
            + failure.seed()
            + " has failed, and is being shrunk. To see it without waiting, replay "
            + failure.token());
    Outcome again =
        perform(
            thread -> {
              Outcome recorded = runs.recordAgain(thread, failure);
              runs.checkRepeats(thread, recorded, verdict);
              return recorded;
            });
    Shrinker.Player player =
        (schedules, wanted) ->
            new FirstWanted(schedules.map(each -> job(failure.seed(), each)).iterator(), wanted)
                .findWith(supervisor);
    Outcome least = new Shrinker(again, player).shrink();
    Outcome shown = least == again ? again : perform(thread -> runs.recordAgain(thread, least));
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
}
