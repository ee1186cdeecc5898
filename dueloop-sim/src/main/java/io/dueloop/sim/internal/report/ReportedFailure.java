package io.dueloop.sim.internal.report;

import io.dueloop.sim.internal.events.LogEntry;
import io.dueloop.sim.internal.fault.FaultSpec;
import io.dueloop.sim.internal.run.Outcome;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Ends a search. The API throws a {@code SimulationFailure} in its place, on the caller's thread.
 */
public final class ReportedFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  public final String text;
  public final String token;
  public final transient List<FaultSpec> faults;
  public final transient Path diagram;
  public final transient List<String> events;

  /** What the run's other failures have thrown is suppressed. */
  ReportedFailure(String text, @Nullable Throwable cause, Outcome outcome, Path diagram) {
    super(text, cause);
    this.text = text;
    this.token = outcome.token().toString();
    this.faults = List.copyOf(outcome.begun());
    this.diagram = diagram;
    this.events = outcome.eventLog().entries().stream().map(LogEntry::toString).toList();
    outcome.failures().stream()
        .map(failure -> failure.verdict().cause())
        .filter(error -> error != null && !error.equals(cause))
        .distinct()
        .limit(FailureMessage.MOST_IN_FULL)
        .forEach(this::addSuppressed);
  }
}
