package io.dueloop;

import io.dueloop.internal.timer.Overdue;
import io.dueloop.internal.watchdog.Culprit;
import io.dueloop.internal.watchdog.StallListener;
import io.dueloop.internal.watchdog.StallRecord;
import java.time.Duration;
import java.util.List;

/** Passes the watchdog's findings to a user's observer, in the types of the API. */
record ObserverAdapter(LoopObserver observer) implements StallListener {
  @Override
  public void stallStarted(StallRecord stall) {
    observer.stallStarted(new StallReport(stall));
  }

  @Override
  public void stallEnded(StallRecord stall) {
    observer.stallEnded(new StallReport(stall));
  }

  @Override
  public void lagged(Duration duration, int callbacks, Overdue overdue) {
    observer.lagged(new LagReport(duration, callbacks, overdue.timers(), overdue.worst()));
  }

  record LagReport(Duration duration, int callbacks, int delayedTimers, Duration worstLateness)
      implements Lag {}

  record StallReport(Culprit who, Duration duration, int delayedTimers, Duration worstLateness)
      implements Stall {
    StallReport(StallRecord stall) {
      this(stall.culprit(), stall.duration(), stall.overdue().timers(), stall.overdue().worst());
    }

    @Override
    public String culprit() {
      return who.name();
    }

    @Override
    public List<StackTraceElement> stack() {
      return who.stack();
    }

    @Override
    public List<StackTraceElement> scheduledAt() {
      return who.scheduledAt();
    }
  }
}
