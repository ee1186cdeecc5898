package io.dueloop.internal.executor;

import io.dueloop.internal.job.Propagation;
import io.dueloop.internal.timer.TimerEntry;

/**
 * What an executor view needs of its loop. Any thread may call it, except where a method says "on
 * the loop". Its {@code toString} names the loop.
 */
public interface ExecutorTarget {
  /** The time on the loop's clock. */
  long now();

  boolean inLoop();

  /** On the loop: whether its thread was started for it, and is not borrowed from a caller. */
  boolean ownsItsThread();

  boolean isDebug();

  Propagation propagation();

  /** Whether the loop has begun to close. */
  boolean isClosing();

  /** Queues an entry, or throws if the loop takes no more work from the caller. */
  void submit(String method, Runnable entry);

  /** Queues an entry even while the loop is closing. Once that is closed, the entry is dropped. */
  void enqueueThreadsafe(Runnable entry);

  /** On the loop: sets or moves a timer, unless that is cancelled or the loop is closed. */
  void setTimer(TimerEntry timer, long when);

  /** On the loop: cancels a timer, if it is pending. */
  void cancelTimer(TimerEntry timer);
}
