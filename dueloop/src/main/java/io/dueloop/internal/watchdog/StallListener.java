package io.dueloop.internal.watchdog;

import io.dueloop.internal.timer.Overdue;
import java.time.Duration;

/**
 * Hears when a loop is held up, at the times and on the threads that {@code LoopObserver} states.
 */
public interface StallListener {
  void stallStarted(StallRecord stall);

  void stallEnded(StallRecord stall);

  void lagged(Duration duration, int callbacks, Overdue overdue);
}
