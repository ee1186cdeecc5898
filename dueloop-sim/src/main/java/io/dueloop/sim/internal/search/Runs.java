package io.dueloop.sim.internal.search;

import io.dueloop.sim.internal.events.EventLog;
import io.dueloop.sim.internal.fault.FaultSchedule;
import io.dueloop.sim.internal.report.FailureMessage;
import io.dueloop.sim.internal.run.Agent;
import io.dueloop.sim.internal.run.Outcome;
import io.dueloop.sim.internal.run.Run;
import io.dueloop.sim.internal.run.SimThread;
import io.dueloop.sim.internal.run.Token;
import io.dueloop.sim.internal.run.Verdict;
import org.jspecify.annotations.Nullable;

/** Plays runs of a scenario, each on the calling {@link SimThread}, and checks that they repeat. */
record Runs(Run.SetUp scenario) {
  Outcome play(SimThread thread, long seed, FaultSchedule schedule, boolean recorded) {
    return thread.play(new Run(thread, seed, schedule, recorded, null), scenario);
  }

  /** Plays and records the run that a token describes. */
  Outcome rerun(SimThread thread, Token token, @Nullable EventLog earlier) {
    FaultSchedule schedule = FaultSchedule.exactly(token.faults(), token.mishaps());
    return thread.play(new Run(thread, token.seed(), schedule, true, earlier), scenario);
  }

  /** Runs a failure again with a recording, and throws unless it fails in the same way. */
  Outcome recordAgain(SimThread thread, Outcome failure) {
    Outcome again = rerun(thread, failure.token(), null);
    if (!again.failsAs(failure) || again.eventLog().digest() != failure.eventLog().digest()) {
      checkRepeats(thread, again, failure.verdict());
      if (!Agent.isInstalled() || !again.failsAs(failure)) {
        throw FailureMessage.notRepeatable(again, null, failure.verdict());
      }
    }
    return again;
  }

  /**
   * Plays the run of a token. With the agent, a first try that goes differently counts as a
   * warm-up: it has filled the lazy caches of shared classes, as the search's earlier runs had.
   */
  Outcome replay(SimThread thread, Token token) {
    Outcome first = rerun(thread, token, null);
    if (!Agent.isInstalled() || first.eventLog().digest() == token.digest()) {
      return first;
    }
    Outcome warm = rerun(thread, token, null);
    return warm.verdict() == null && first.verdict() != null ? first : warm;
  }

  /**
   * Runs a recorded run again, and throws if its events differ. With the agent the first may have
   * been a warm-up, so it is enough that a third run repeats the second, with the same verdict.
   */
  void checkRepeats(SimThread thread, Outcome first, @Nullable Verdict original) {
    Outcome second = rerun(thread, first.token(), first.eventLog());
    if (Agent.isInstalled() && second.eventLog().difference() != null) {
      second = rerun(thread, first.token(), second.eventLog());
    }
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
