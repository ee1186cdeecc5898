package io.dueloop.task;

/**
 * Thrown from an await when the task, or what it awaits, is cancelled. It is an {@link Error} so
 * that {@code catch (Exception e)} cannot swallow it. Clean up in {@code finally}; if you catch it,
 * throw it again.
 */
public final class CancelledError extends Error {
  private static final long serialVersionUID = 1;

  /**
   * Whether it comes from a future that was cancelled on behalf of another task that awaited it.
   */
  transient boolean isCollateral;

  /**
   * How many of its suppressed exceptions have been reported. Several tasks can share one error.
   */
  transient int reported;

  /** An error that, escaping from a task, ends that task as cancelled. */
  public CancelledError() {}

  CancelledError(String message) {
    super(message);
  }
}
