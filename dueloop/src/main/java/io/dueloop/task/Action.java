package io.dueloop.task;

/**
 * Code with no result, which may suspend.
 *
 * @param <E> what it throws; with two checked types, Java infers {@link Exception}
 */
@FunctionalInterface
public interface Action<E extends Exception> {
  /** Runs the code. */
  void run() throws E;
}
