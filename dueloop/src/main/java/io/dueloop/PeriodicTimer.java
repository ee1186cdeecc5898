package io.dueloop;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.job.Job;
import io.dueloop.internal.loop.LoopTime;
import io.dueloop.internal.loop.Scheduler;
import io.dueloop.internal.loop.Ticks;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A periodic timer: a one-shot timer that is set again after each run, however that ended. */
final class PeriodicTimer implements Job, TimerHandle {
  private final LoopTime time;
  private final long periodNanos;
  private final MissedTicks missed;
  private final OneShotTimer timer;
  private @Nullable Runnable callback;

  PeriodicTimer(Scheduler scheduler, long periodNanos, MissedTicks missed, Runnable callback) {
    this.time = scheduler.time;
    this.periodNanos = periodNanos;
    this.missed = missed;
    this.callback = callback;
    this.timer = new OneShotTimer(scheduler, this);
  }

  @Override
  public void run() {
    long due = timer.when();
    long started = time.now();
    try {
      requireNonNull(callback).run();
    } finally {
      if (timer.isIdle()) {
        timer.rescheduleAt(Ticks.next(missed, periodNanos, due, started, time));
      }
    }
  }

  @Override
  public boolean cancel() {
    boolean prevented = timer.cancelForGood();
    callback = null;
    return prevented;
  }

  @Override
  public boolean isCancelled() {
    return timer.isCancelled();
  }

  @Override
  public long when() {
    return timer.when();
  }

  @Override
  public boolean rescheduleAt(long when) {
    return timer.rescheduleAt(when);
  }

  @Override
  public boolean rescheduleAfter(Duration delay) {
    return timer.rescheduleAfter(delay);
  }

  @Override
  public int compareTo(TimerHandle other) {
    return timer.compareTo(other);
  }

  @Override
  public @Nullable Runnable inner() {
    return callback;
  }

  @Override
  public String toString() {
    return timer.toString();
  }

  OneShotTimer timer() {
    return timer;
  }
}
