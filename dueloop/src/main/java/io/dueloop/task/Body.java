package io.dueloop.task;

import org.jspecify.annotations.Nullable;

/**
 * Code with a result, which may suspend. It extends {@link Action} so that a lambda which fits both
 * is not ambiguous.
 *
 * @param <T> the result
 * @param <E> what it throws; with two checked types, Java infers {@link Exception}
 */
@FunctionalInterface
public interface Body<T extends @Nullable Object, E extends Exception> extends Action<E> {
  /** Runs the code, and returns its result. */
  T call() throws E;

  @Override
  default void run() throws E {
    call();
  }
}
