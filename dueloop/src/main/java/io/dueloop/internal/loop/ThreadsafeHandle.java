package io.dueloop.internal.loop;

import static java.util.Objects.requireNonNull;

import io.dueloop.Handle;
import io.dueloop.internal.job.Job;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A callback from {@code callSoonThreadsafe}. Running and cancelling race for one flag. */
public final class ThreadsafeHandle implements Job, Handle {
  private enum Fate {
    PENDING,
    STARTED,
    CANCELLED
  }

  private final AtomicReference<Fate> fate = new AtomicReference<>(Fate.PENDING);

  /** Written only by the winner of the race. */
  private @Nullable Runnable callback;

  public ThreadsafeHandle(Runnable callback) {
    this.callback = callback;
  }

  @Override
  public void run() {
    if (fate.compareAndSet(Fate.PENDING, Fate.STARTED)) {
      requireNonNull(callback).run();
    }
  }

  @Override
  public boolean cancel() {
    if (!fate.compareAndSet(Fate.PENDING, Fate.CANCELLED)) {
      return false;
    }
    callback = null;
    return true;
  }

  @Override
  public boolean isCancelled() {
    return fate.get() == Fate.CANCELLED;
  }

  @Override
  public @Nullable Runnable inner() {
    return callback;
  }

  @Override
  public boolean isHandOff() {
    return true;
  }
}
