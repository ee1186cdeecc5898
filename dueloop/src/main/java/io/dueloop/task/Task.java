package io.dueloop.task;

import org.jspecify.annotations.Nullable;

/**
 * Straight-line code on a loop, started by {@link Async#spawn} or in a {@link TaskGroup}. It has a
 * thread of its own, but runs only in its turn: between two awaits, nothing else on the loop does.
 * So a blocking call in a task blocks the loop; {@link Async#toThread} is the cure.
 *
 * <p>The loop holds on to a task until it ends. Only the loop's owner may use it.
 *
 * <p>Debug mode adds the place of the spawn to a task's exception. It also reports a task that ends
 * as cancelled only because something that it awaited was.
 *
 * @param <T> the result
 */
public final class Task<T extends @Nullable Object> implements Awaitable<T> {
  final TaskState<T> state;

  Task(TaskState<T> state) {
    this.state = state;
  }

  /**
   * The task that runs the calling code.
   *
   * @throws IllegalStateException outside a task
   */
  public static Task<?> current() {
    TaskState<?> current = TaskState.current();
    current.handedOut = true;
    return current.handle;
  }

  /** The name given at its spawning, or else "task-" and its number on the loop. */
  public String name() {
    return state.name();
  }

  /** How many times it was asked to cancel, less the calls of {@link #uncancel}. */
  public int cancelling() {
    state.check("cancelling");
    return state.cancelling();
  }

  /**
   * Withdraws one request to cancel, for code that catches a {@link CancelledError} and means to go
   * on. With the last request goes a cancellation that has not been delivered yet.
   *
   * @return the requests that remain
   */
  public int uncancel() {
    state.check("uncancel");
    return state.requests().withdrawAny();
  }

  @Override
  public String toString() {
    return state.toString();
  }
}
