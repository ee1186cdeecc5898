package io.dueloop.sim;

import io.dueloop.sim.internal.report.ReportedFailure;
import java.nio.file.Path;
import java.util.List;

/**
 * A run that failed. The message says why, with the faults, the last events and the way to replay
 * it. The cause is the exception, if there was one. Any thread may read it, without suspending.
 */
public final class SimulationFailure extends AssertionError {
  private static final long serialVersionUID = 1;

  private final String token;
  private final transient List<Fault> faults;
  private final transient Path diagram;

  SimulationFailure(ReportedFailure failure) {
    super(failure.text, failure.getCause());
    token = failure.token;
    faults = failure.faults.stream().map(Fault::new).toList();
    diagram = failure.diagram;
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
   * An HTML page that draws the run, and opens at the failure. It is in the folder of the system
   * property {@code dueloop.sim.dir}, or else in that for temporary files.
   */
  public Path diagram() {
    return diagram;
  }
}
