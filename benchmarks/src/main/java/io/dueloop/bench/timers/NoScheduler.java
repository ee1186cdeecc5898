package io.dueloop.bench.timers;

import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The least that a timer can cost: a handle in no queue, or a bare sleep. */
final class NoScheduler extends Scheduler.WithHandles<NoScheduler.Entry> {
  private final Executor thread = Executors.newSingleThreadExecutor();

  static final class Entry {
    final long deadline;
    @Nullable Runnable callback;

    Entry(long deadline, Runnable callback) {
      this.deadline = deadline;
      this.callback = callback;
    }
  }

  @Override
  public void execute(Runnable callback) {
    thread.execute(callback);
  }

  @Override
  public void after(long delayNanos, Runnable callback) {
    Entry entry = schedule(delayNanos, callback);
    execute(
        () -> {
          for (long left; (left = entry.deadline - System.nanoTime()) > 0; ) {
            LockSupport.parkNanos(left);
          }
          callback.run();
        });
  }

  @Override
  Entry schedule(long delayNanos, Runnable callback) {
    return new Entry(System.nanoTime() + delayNanos, callback);
  }

  @Override
  boolean cancelHandle(Entry handle) {
    boolean pending = handle.callback != null;
    handle.callback = null;
    return pending;
  }
}
