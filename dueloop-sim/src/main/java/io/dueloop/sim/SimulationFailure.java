package io.dueloop.sim;

import io.dueloop.sim.internal.report.ReportedFailure;
import java.nio.file.Path;
import java.util.List;

/**
 * A run that failed. The message lists all that went wrong on any host, earliest first, then the
 * faults, the events around them and the way to replay it. The cause is the exception of the
 * earliest failure, if that had one, and those of the others are suppressed. Any thread may read
 * it, without suspending.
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
   */
  public Path diagram() {
    return diagram;
  }
}
