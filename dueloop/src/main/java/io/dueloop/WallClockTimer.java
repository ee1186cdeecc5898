package io.dueloop;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.job.Job;
import io.dueloop.internal.util.Nanos;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A timer for an instant on the wall clock. That clock can step, so it keeps looking at it. */
final class WallClockTimer implements Job, Handle {
  /** Half of the second within which a step is promised to be noticed. */
  private static final long LOOK_EVERY_NANOS = 500 * Nanos.MILLI;

  private final LoopTime time;
  private final Instant when;
  private final OneShotTimer timer;
  private @Nullable Runnable callback;

  WallClockTimer(Scheduler scheduler, Instant when, Runnable callback) {
    this.time = scheduler.time;
    this.when = when;
    this.callback = callback;
    this.timer = new OneShotTimer(scheduler, this);
  }

  void arm() {
    long left = Nanos.of(Duration.between(time.instant(), when));
    boolean canStep = time.virtual() == null;
    timer.rescheduleAt(Nanos.plus(time.now(), canStep ? Math.min(left, LOOK_EVERY_NANOS) : left));
  }

  @Override
  public void run() {
    if (time.instant().isBefore(when)) {
      arm();
    } else {
      requireNonNull(callback).run();
    }
  }

  @Override
  public boolean cancel() {
    if (!timer.cancel()) {
      return false;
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
