package io.dueloop.sim.internal.report;

import io.dueloop.sim.internal.events.EventLog;
import io.dueloop.sim.internal.events.LogEntry;
import io.dueloop.sim.internal.run.Outcome;
import io.dueloop.sim.internal.run.Verdict;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Words a failure for a test runner's report. */
public final class FailureMessage {
  private static final int LAST_EVENTS = 15;

  private FailureMessage() {}

  /** {@code note} is a sentence about the search, or empty. */
  public static ReportedFailure of(Outcome outcome, Verdict verdict, String note) {
    String token = outcome.token().toString();
    String headline =
        verdict.summary()
            + ", at "
            + LogEntry.seconds(outcome.time())
            + " of seed "
            + outcome.seed()
            + ".";
    List<LogEntry> events = outcome.eventLog().entries();
    Path diagram = Diagram.write(headline, verdict.details(), outcome);
    String message =
        headline
            + verdict.details()
            + "\n"
            + (outcome.begun().isEmpty()
                ? "\nNo fault had begun."
                : section("Faults:", outcome.begun()))
            + (note.isEmpty() ? "" : "\n" + note)
            + section(
                "\nLast events:",
                events.subList(Math.max(0, events.size() - LAST_EVENTS), events.size()))
            + "\n\nDiagram: "
            + diagram.toUri()
            + "\nTo replay, pass this token to Simulation.replay, or paste:\n  @SimTest(replay = \""
            + token
            + "\")";
    return new ReportedFailure(message, verdict.cause(), token, outcome.begun(), diagram);
  }

  private static String section(String heading, List<?> lines) {
    return lines.isEmpty()
        ? ""
        : lines.stream()
            .map(line -> "\n  " + line)
            .collect(Collectors.joining("", "\n" + heading, ""));
  }

  public static ReportedFailure neverHeld(List<String> claims, int runs, Outcome last) {
    String quoted =
        claims.stream()
            .map(claim -> '"' + LogEntry.oneLine(claim) + '"')
            .collect(Collectors.joining(", "));
    String message =
        "None of "
            + runs
            + " seeds made this claim of sometimes true: "
            + quoted
            + ". The scenario does not reach that case: give it more seeds, more faults or more work.";
    String token = last.token().toString();
    return new ReportedFailure(
        message, null, token, last.begun(), Diagram.write(message, "", last));
  }

  /**
   * For two runs of one seed that differ.
   *
   * @param difference null if their events matched, or only the first run of all was different
   * @param failure how one of them failed, if it did
   */
  public static ReportedFailure notRepeatable(
      Outcome outcome, EventLog.@Nullable Difference difference, @Nullable Verdict failure) {
    String details =
        difference == null
            ? "\n  One run went differently from the others, so it depends on what an earlier run has left."
            : "\n  The first event that differs:\n    one run:  "
                + describe(difference.before())
                + "\n    the next: "
                + describe(difference.now())
                + Verdict.lines(Verdict.usersFrames(difference.stack()));
    String cure =
        "\n  Make all state in the scenario, and take time and randomness from the host: not from static fields, System.nanoTime, new Random() or identity hashes.";
    String also =
        failure == null
            ? ""
            : "\n  One of the runs also failed: " + failure.summary() + "." + failure.details();
    return of(
        outcome,
        new Verdict(
            Verdict.NOT_REPEATABLE,
            "The run is not repeatable",
            details + cure + also,
            failure == null ? null : failure.cause()),
        "");
  }

  private static String describe(@Nullable LogEntry event) {
    return event == null ? "(none)" : event.toString();
  }
}
