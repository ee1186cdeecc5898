package io.dueloop.task;

import io.dueloop.Handle;
import io.dueloop.internal.job.InternalCallback;
import org.jspecify.annotations.Nullable;

/** A callback from {@link Awaitable#onDone}. */
final class DoneCallback extends DoneListener implements Handle {
  private final FutureState<?> future;
  private final LoopTasks tasks;

  /** Null once cancelled. */
  private @Nullable Runnable callback;

  private boolean started;

  DoneCallback(FutureState<?> future, LoopTasks tasks, Runnable callback) {
    this.future = future;
    this.tasks = tasks;
    this.callback = callback;
  }

  @Override
  public void run() {
    if (callback != null) {
      started = true;
      callback.run();
    }
  }

  @Override
  public boolean cancel() {
    tasks.engine.check("cancel");
    if (started || isCancelled()) {
      return false;
    }
    callback = null;
    future.unlisten(this);
    return true;
  }

  @Override
  public boolean isCancelled() {
    return callback == null || (!started && tasks.isFinished());
  }

  @Override
  public @Nullable Runnable inner() {
    return callback;
  }

  @Override
  public boolean isInternal() {
    return InternalCallback.is(callback);
  }
}
