package io.dueloop.netty;

import static java.util.Objects.requireNonNull;

import io.dueloop.EventLoop;
import io.netty.util.Timeout;
import io.netty.util.Timer;
import io.netty.util.TimerTask;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.Future;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Netty's {@link Timer} on a loop's timers. Its lock guards all state, and no task runs under it.
 */
final class LoopTimer implements Timer {
  private final EventLoop loop;
  private final EventExecutor executor;

  /** Whoever removes a timeout from here decides whether it expires or is cancelled. */
  private final Set<Timeout> pending = new LinkedHashSet<>();

  private boolean stopped;

  LoopTimer(EventLoop loop) {
    this.loop = loop;
    executor = NettyEventLoop.viewOf(loop);
  }

  @Override
  public synchronized Timeout newTimeout(TimerTask task, long delay, TimeUnit unit) {
    if (stopped) {
      throw new IllegalStateException("The timer was stopped. Get another from Netty.timer.");
    }
    LoopTimeout timeout = new LoopTimeout(requireNonNull(task, "task is null. Pass a TimerTask."));
    timeout.scheduled = executor.schedule(timeout::expire, delay, unit);
    pending.add(timeout);
    return timeout;
  }

  @Override
  public synchronized Set<Timeout> stop() {
    stopped = true;
    Set<Timeout> unexpired = new LinkedHashSet<>(pending);
    unexpired.forEach(Timeout::cancel);
    return unexpired;
  }

  private final class LoopTimeout implements Timeout {
    private final TimerTask task;
    private @Nullable Future<?> scheduled;
    private volatile boolean expired;
    private volatile boolean cancelled;

    LoopTimeout(TimerTask task) {
      this.task = task;
    }

    private void expire() {
      synchronized (LoopTimer.this) {
        if (!pending.remove(this)) {
          return;
        }
        expired = true;
      }
      try {
        task.run(this);
      } catch (Throwable error) {
        // Netty would keep it in a future that nobody reads.
        loop.execute(
            () -> {
              throw new CompletionException("A task of Netty.timer failed.", error);
            });
      }
    }

    @Override
    public boolean cancel() {
      synchronized (LoopTimer.this) {
        if (!pending.remove(this)) {
          return false;
        }
        cancelled = true;
        requireNonNull(scheduled).cancel(false);
        return true;
      }
    }

    @Override
    public Timer timer() {
      return LoopTimer.this;
    }

    @Override
    public TimerTask task() {
      return task;
    }

    @Override
    public boolean isExpired() {
      return expired;
    }

    @Override
    public boolean isCancelled() {
      return cancelled;
    }
  }
}
