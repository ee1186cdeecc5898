package io.dueloop.task;

/**
 * Thrown from an await when the task, or what it awaits, is cancelled. It is an {@link Error} so
 * that {@code catch (Exception e)} cannot swallow it. Clean up in {@code finally}; if you catch it,
 * throw it again.
 */
public final class CancelledError extends Error {
  private static final long serialVersionUID = 1;

  /** An error that, escaping from a task, ends that task as cancelled. */
  public CancelledError() {}

  CancelledError(String message) {
    super(message);
  }
}
