package io.dueloop.task;

import io.dueloop.EventLoop;
import io.dueloop.internal.util.Require;
import org.jspecify.annotations.Nullable;

/**
 * An {@link Awaitable} that you settle yourself: the link from callbacks to tasks. Only its loop's
 * owner may use it; from another thread, go through {@code loop.execute}.
 *
 * @param <T> the value
 */
public final class Promise<T extends @Nullable Object> implements Awaitable<T> {
  final FutureState<T> state;

  /**
   * A pending promise on the loop that runs this code.
   *
   * @throws IllegalStateException outside a callback or a task
   */
  public Promise() {
    this(EventLoop.current());
  }

  /** A pending promise on the given loop. Any thread may create one. */
  public Promise(EventLoop loop) {
    state = new FutureState<>(LoopTasks.of(loop));
  }

  /** Sets the value. Returns false, having changed nothing, if this is done. */
  public boolean complete(T value) {
    state.check("complete");
    return state.complete(value);
  }

  /** Sets the exception. Returns false, having changed nothing, if this is done. */
  public boolean fail(Throwable error) {
    state.check("fail");
    return state.fail(Require.given(error, "error"));
  }

  @Override
  public String toString() {
    return state.toString();
  }
}
