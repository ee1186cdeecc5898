package io.dueloop;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.job.Job;
import io.dueloop.internal.loop.LoopTime;
import io.dueloop.internal.loop.Scheduler;
import io.dueloop.internal.timer.WallClockQueue;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A timer for an instant on the wall clock. A real one can step, so the timer waits in the loop's
 * {@link WallClockQueue}. A virtual one cannot, so the instant is an ordinary deadline.
 */
final class WallClockTimer implements Job, Handle {
  private final Scheduler scheduler;
  private final OneShotTimer timer;
  private WallClockQueue.@Nullable Entry queued;
  private @Nullable Runnable callback;

  WallClockTimer(Scheduler scheduler, Runnable callback) {
    this.scheduler = scheduler;
    this.callback = callback;
    this.timer = new OneShotTimer(scheduler, this);
  }

  void set(Instant when) {
    LoopTime time = scheduler.time;
    if (time.virtual() == null) {
      queued = scheduler.wallClock.add(timer, when, time.now());
    } else {
      scheduler.timers.add(timer, WallClockQueue.deadlineOf(when, time.instant(), time.now()));
    }
  }

  @Override
  public void run() {
    requireNonNull(callback).run();
  }

  @Override
  public boolean cancel() {
    if (!timer.cancel()) {
      return false;
    }
    if (queued != null) {
      scheduler.wallClock.remove(queued);
    }
    callback = null;
    return true;
  }

  @Override
  public boolean isCancelled() {
    return timer.isCancelled();
  }

  @Override
  public @Nullable Runnable inner() {
    return callback;
  }
}
