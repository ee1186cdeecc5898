package io.dueloop.task;

import io.dueloop.Handle;
import org.jspecify.annotations.Nullable;

/** A callback from {@link Awaitable#onDone}. */
final class DoneCallback extends Listener implements Handle {
  private final Cell<?> cell;
  private final Tasks tasks;

  /** Null once cancelled. */
  private @Nullable Runnable callback;

  private boolean started;

  DoneCallback(Cell<?> cell, Tasks tasks, Runnable callback) {
    this.cell = cell;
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
    tasks.host.check("cancel");
    if (started || isCancelled()) {
      return false;
    }
    callback = null;
    cell.unlisten(this);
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
}
