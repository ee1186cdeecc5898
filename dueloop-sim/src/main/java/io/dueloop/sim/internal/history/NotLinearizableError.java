package io.dueloop.sim.internal.history;

import java.util.List;

/** A violation, with the operations that the diagram draws. */
public final class NotLinearizableError extends AssertionError {
  private static final long serialVersionUID = 1;

  /** Those of the message, by their calls. */
  public final transient List<Operation> operations;

  /** The one among them whose return no order gets past. */
  public final transient Operation unexplained;

  NotLinearizableError(String message, List<Operation> operations, Operation unexplained) {
    super(message);
    this.operations = List.copyOf(operations);
    this.unexplained = unexplained;
  }
}
