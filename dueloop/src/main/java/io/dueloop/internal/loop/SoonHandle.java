package io.dueloop.internal.loop;

import io.dueloop.Handle;
import io.dueloop.internal.job.InternalCallback;
import io.dueloop.internal.job.Job;
import io.dueloop.internal.queue.Ownership;
import org.jspecify.annotations.Nullable;

/** A callback from {@code callSoon}. When cancelled, it stays in the queue and does nothing. */
public final class SoonHandle implements Job, Handle {
  private final Ownership ownership;

  /** Null once cancelled. */
  private @Nullable Runnable callback;

  private boolean started;

  public SoonHandle(Ownership ownership, Runnable callback) {
    this.ownership = ownership;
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
    ownership.check("cancel");
    if (started || callback == null) {
      return false;
    }
    callback = null;
    return true;
  }

  @Override
  public boolean isCancelled() {
    return callback == null;
  }

  @Override
  public void atClose() {
    callback = null;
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
