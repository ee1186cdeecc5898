package io.dueloop;

import java.time.Duration;

/**
 * A callback that has a deadline. Timers of one loop compare in the order in which they would run:
 * by deadline, then by when they were scheduled or last rescheduled.
 *
 * <p>Cancelling a pending timer is final. To pause one, reschedule it at {@link Long#MAX_VALUE}.
 * Only the loop's owner may use it.
 */
public sealed interface TimerHandle extends Handle, Comparable<TimerHandle>
    permits OneShotTimer, PeriodicTimer {
  /**
   * The deadline, on the scale of {@link EventLoop#time}. While a periodic callback runs, this is
   * the deadline of that run.
   */
  long when();

  /**
   * Moves the deadline, as if the timer were scheduled now. A timer that has run will run again; a
   * periodic one takes up its beat from the new deadline.
   *
   * @return false, having changed nothing, if the timer {@linkplain #isCancelled is cancelled}
   */
  boolean rescheduleAt(long when);

  /** {@link #rescheduleAt} the loop's time plus {@code delay}, saturating. */
  boolean rescheduleAfter(Duration delay);
}
