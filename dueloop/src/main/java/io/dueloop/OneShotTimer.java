package io.dueloop;

import io.dueloop.internal.job.Origin;
import io.dueloop.internal.loop.Scheduler;
import io.dueloop.internal.timer.TimerEntry;
import io.dueloop.internal.util.Nanos;
import java.time.Duration;

/** The handle of a timer that runs once. It is the timer itself, in one object of 40 bytes. */
final class OneShotTimer extends TimerEntry implements TimerHandle {
  private static final String RESCHEDULE = "rescheduleAt or rescheduleAfter";

  private final Scheduler scheduler;

  OneShotTimer(Scheduler scheduler, Runnable callback) {
    super(callback);
    this.scheduler = scheduler;
  }

  @Override
  public boolean cancel() {
    scheduler.ownership.check("cancel");
    if (!isPending()) {
      return false;
    }
    scheduler.timers.cancel(this);
    return true;
  }

  /** Cancels it even if it has run, which is how a periodic timer ends from within. */
  boolean cancelForGood() {
    scheduler.ownership.check("cancel");
    boolean wasAlive = !isCancelled();
    scheduler.timers.cancel(this);
    return wasAlive;
  }

  @Override
  public boolean rescheduleAt(long when) {
    scheduler.ownership.check(RESCHEDULE);
    if (isCancelled()) {
      return false;
    }
    scheduler.checkMaySchedule(RESCHEDULE);
    scheduler.timers.reschedule(this, when);
    return true;
  }

  @Override
  public boolean rescheduleAfter(Duration delay) {
    return rescheduleAt(scheduler.time.after(delay));
  }

  @Override
  public int compareTo(TimerHandle other) {
    return compareRunOrder(
        other instanceof PeriodicTimer periodic ? periodic.timer() : (OneShotTimer) other);
  }

  @Override
  public String toString() {
    return "TimerHandle[" + Origin.of(this).name() + " at " + Nanos.text(when()) + "]";
  }
}
