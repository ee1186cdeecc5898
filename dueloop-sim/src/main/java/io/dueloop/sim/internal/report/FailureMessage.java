package io.dueloop.sim.internal.report;

import io.dueloop.sim.internal.events.EventLog;
import io.dueloop.sim.internal.events.LogEntry;
import io.dueloop.sim.internal.events.Mishap;
import io.dueloop.sim.internal.events.Mishaps;
import io.dueloop.sim.internal.fault.Strength;
import io.dueloop.sim.internal.run.Agent;
import io.dueloop.sim.internal.run.Failure;
import io.dueloop.sim.internal.run.Outcome;
import io.dueloop.sim.internal.run.Verdict;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Words a failure for a test runner's report. */
public final class FailureMessage {
  /** Further failures get a line each. */
  static final int MOST_IN_FULL = 10;

  private static final int MOST_FAILURES = 100;
  private static final int MOST_MISHAPS = 12;

  private FailureMessage() {}

  /**
   * For a run that has failed.
   *
   * @param verdict the outcome's
   * @param note a sentence about the search, or empty
   */
  public static ReportedFailure of(Outcome outcome, Verdict verdict, String note) {
    long time = outcome.failures().get(0).place().time();
    boolean endsLater = outcome.failures().size() == 1 && time < outcome.time();
    String later =
        laterFailures(outcome.failures())
            + (endsLater ? "\nThe run ended at " + LogEntry.seconds(outcome.time()) + "." : "");
    return word(outcome, verdict, time, later, note);
  }

  /** All but the first. Those that read the same are counted. */
  private static String laterFailures(List<Failure> failures) {
    Map<String, List<Failure>> alike = new LinkedHashMap<>();
    for (Failure failure : failures.subList(1, failures.size())) {
      String key = failure.host() + failure.verdict().identity() + failure.verdict().details();
      alike.computeIfAbsent(key, absent -> new ArrayList<>()).add(failure);
    }
    StringBuilder text = new StringBuilder();
    int shown = 0;
    for (List<Failure> group : alike.values()) {
      if (++shown > MOST_FAILURES) {
        return text + "\nThe events have " + (alike.size() - MOST_FAILURES) + " more failures.";
      }
      Verdict verdict = group.get(0).verdict();
      text.append("\nThen, at ")
          .append(LogEntry.seconds(group.get(0).place().time()))
          .append(group.size() == 1 ? "" : " and " + (group.size() - 1) + " more times")
          .append(": ")
          .append(
              shown <= MOST_IN_FULL
                  ? verdict.summary() + "." + verdict.details()
                  : LogEntry.oneLine(verdict.inOneLine()));
    }
    return text.toString();
  }

  /** Every site of {@code buggify} that was true is listed with the faults, once for each host. */
  private static String faultsAndMishaps(Outcome outcome) {
    List<String> faults = new ArrayList<>();
    outcome.begun().forEach(fault -> faults.add(Strength.describe(outcome.seed(), fault)));
    Map<List<String>, List<Mishaps.Happened>> sites = new LinkedHashMap<>();
    List<Object> mishaps = new ArrayList<>();
    for (Mishaps.Happened each : outcome.mishaps()) {
      Mishap mishap = each.mishap();
      if (mishap.kind() == Mishap.Kind.BUGGIFY) {
        sites
            .computeIfAbsent(List.of(mishap.from(), mishap.to()), site -> new ArrayList<>())
            .add(each);
      } else {
        mishaps.add(each);
      }
    }
    sites.values().forEach(hits -> faults.add(describeHits(hits)));
    int more = mishaps.size() - MOST_MISHAPS;
    if (more > 0) {
      mishaps.subList(MOST_MISHAPS, mishaps.size()).clear();
      mishaps.add("... and " + more + " more");
    }
    return faults.isEmpty() && mishaps.isEmpty()
        ? "\nNo fault had begun."
        : section("Faults:", faults) + section("Mishaps, which need no fault:", mishaps);
  }

  private static String describeHits(List<Mishaps.Happened> hits) {
    String last = LogEntry.seconds(hits.get(hits.size() - 1).time());
    return hits.get(0)
        + switch (hits.size()) {
          case 1 -> "";
          case 2 -> " and at " + last;
          default -> " and " + (hits.size() - 1) + " more times up to " + last;
        };
  }

  private static ReportedFailure word(
      Outcome outcome, Verdict verdict, long time, String later, String note) {
    String headline =
        verdict.summary() + ", at " + LogEntry.seconds(time) + " of seed " + outcome.seed() + ".";
    String details = verdict.details() + later;
    Excerpt events = Excerpt.of(outcome.eventLog().entries());
    Path diagram = Diagram.write(headline, details, outcome);
    String message =
        headline
            + details
            + "\n"
            + faultsAndMishaps(outcome)
            + (note.isEmpty() ? "" : "\n" + note)
            + section("\nLast output of each host:", events.printed())
            + section("\nEarlier events:", events.earlier())
            + section("\nLast events:", events.last())
            + "\n\nDiagram: "
            + diagram.toUri()
            + "\nTo replay, pass this token to Simulation.replay, or paste:\n  @SimTest(replay = \""
            + outcome.token()
            + "\")";
    return new ReportedFailure(message, verdict.cause(), outcome, diagram);
  }

  private static String section(String heading, List<?> lines) {
    return lines.isEmpty()
        ? ""
        : lines.stream()
            .map(line -> "\n  " + line)
            .collect(Collectors.joining("", "\n" + heading, ""));
  }

  /** For a search whose runs have all passed. {@code last} is one of them. */
  public static ReportedFailure testedNothing(String why, Outcome last) {
    return new ReportedFailure(why, null, last, Diagram.write(why, "", last));
  }

  /**
   * For two runs of one seed that differ.
   *
   * @param difference null if their events matched, or only the first run of all was different
   * @param failure how one of them failed, if it did
   */
  public static ReportedFailure notRepeatable(
      Outcome outcome, EventLog.@Nullable Difference difference, @Nullable Verdict failure) {
    String cure =
        Agent.isInstalled()
            ? "\n  Runs share the static fields of an ordinary host's classes, and the set-up has the real clock and randomness. Make all state in the scenario or in a host's code, or run the program with sim.process, which gives each boot its own classes."
            : "\n  Make all state in the scenario, and take time and randomness from the host: not from static fields, System.nanoTime, new Random() or identity hashes.";
    String also =
        failure == null
            ? ""
            : "\n  One of the runs also failed: " + failure.summary() + "." + failure.details();
    return word(
        outcome,
        new Verdict(
            Verdict.NOT_REPEATABLE,
            "The run is not repeatable",
            howTheyDiffer(difference) + cure + also,
            failure == null ? null : failure.cause()),
        outcome.time(),
        "",
        "");
  }

  private static String howTheyDiffer(EventLog.@Nullable Difference difference) {
    if (difference == null) {
      return "\n  One run went differently from the others, so it depends on what an earlier run has left.";
    }
    if (difference.before() == null && difference.now() == null) {
      return "\n  The first difference is in no event that was kept. It may be in the steps between events, such as the turns that threads took.";
    }
    return "\n  The first event that differs:\n    one run:  "
        + describe(difference.before())
        + "\n    the next: "
        + describe(difference.now())
        + Verdict.lines(Verdict.usersFrames(difference.stack()));
  }

  private static String describe(@Nullable LogEntry event) {
    return event == null ? "(none)" : event.toString();
  }
}
