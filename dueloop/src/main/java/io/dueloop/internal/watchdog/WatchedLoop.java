package io.dueloop.internal.watchdog;

import io.dueloop.internal.timer.Overdue;
import org.jspecify.annotations.Nullable;

/**
 * What the watchdog needs of a loop. It asks from its own thread and takes no lock, so the answers
 * are recent, and may be of slightly different moments.
 */
public interface WatchedLoop {
  /** How many iterations have begun. */
  long iteration();

  /** A number that changes whenever a callback ends. */
  int position();

  /** Who has the loop now, with the stack; null between callbacks. */
  @Nullable Culprit culprit();

  /** Starts a look at whether the callback at this position waits for a suspended task's lock. */
  void lookForDeadlock(int position);

  /** The timers that should have run by now. Only code on the loop may ask this one. */
  Overdue overdue();

  boolean isDebug();
}
