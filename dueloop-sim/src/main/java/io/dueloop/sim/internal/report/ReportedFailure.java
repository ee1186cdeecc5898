package io.dueloop.sim.internal.report;

import io.dueloop.sim.internal.fault.FaultSpec;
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

  ReportedFailure(
      String text, @Nullable Throwable cause, String token, List<FaultSpec> faults, Path diagram) {
    super(text, cause);
    this.text = text;
    this.token = token;
    this.faults = List.copyOf(faults);
    this.diagram = diagram;
  }
}
