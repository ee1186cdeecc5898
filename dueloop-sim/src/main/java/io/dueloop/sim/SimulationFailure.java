package io.dueloop.sim;

import io.dueloop.sim.internal.report.ReportedFailure;
import java.nio.file.Path;
import java.util.List;

/**
 * A run that failed. The message lists all that went wrong on any host, earliest first, then the
 * faults, the events around them and the way to replay it. The cause is the exception of the
 * earliest failure, if that had one, and those of the others are suppressed. Any thread may read
 * it, without suspending.
 *
 * <p>Shrinking keeps the failure that was found. Two failures are the same if they have the same
 * claim, or the same exception from the same calls with the same first line. Numbers, and values in
 * quotes or brackets, may differ.
 *
 * <p>A message shows 100 different failures, and the events around the first 24 starts and ends of
 * faults. A failed task counts as unawaited if nobody has looked at it when the run ends, even if a
 * task would have done so later. A run that is given up because an iteration blocks does not list
 * such failures.
 */
public final class SimulationFailure extends AssertionError {
  private static final long serialVersionUID = 1;

  private final String token;
  private final transient List<Fault> faults;
  private final transient Path diagram;
  private final transient List<String> events;

  SimulationFailure(ReportedFailure failure) {
    super(failure.text, failure.getCause());
    token = failure.token;
    faults = failure.faults.stream().map(Fault::new).toList();
    diagram = failure.diagram;
    events = failure.events;
    List.of(failure.getSuppressed()).forEach(this::addSuppressed);
  }

  /** One line that {@link Simulation#replay} takes, in this release and every later one. */
  public String token() {
    return token;
  }

  /**
   * The faults that had begun, in their order: the scripted ones, and what shrinking has left of
   * the rest.
   */
  public List<Fault> faults() {
    return faults;
  }

  /**
   * The run's events, oldest first, one line each with its time, and with no repeat folded. They
   * are the latest 200,000 at most, and every failure. The list cannot be changed.
   */
  public List<String> events() {
    return events;
  }

  /**
   * An HTML page that draws the run, and opens at the failure. It is in the folder of the system
   * property {@code dueloop.sim.dir}, or else in that for temporary files.
   *
   * <p>It cannot show what hosts share through the test's own objects.
   */
  public Path diagram() {
    return diagram;
  }
}
