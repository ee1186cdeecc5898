package io.dueloop.internal.timer;

import io.dueloop.internal.util.Nanos;

/**
 * Learns by how much a park overruns, so that the loop can ask to be woken that much sooner. Only
 * the loop's thread may call it.
 *
 * <p>On Linux, an overrun is the thread's <em>timer slack</em> of 50 µs, plus the time that a core
 * takes to wake. A thread could lower its slack, but the threads and processes that it starts would
 * inherit that, and the core would wake no sooner.
 *
 * <p>The estimate moves by a small step towards each sample, so an outlier counts for no more than
 * any other. It settles where one park in three is shorter, and the loop spins for the difference.
 */
public final class Oversleep {
  /** This bounds the spin before a deadline. */
  static final long MAX_NANOS = 200 * Nanos.MICRO;

  private static final long STEP_UP_NANOS = Nanos.MICRO;
  private static final long STEP_DOWN_NANOS = 2 * STEP_UP_NANOS;

  private long estimateNanos = 50 * Nanos.MICRO;

  /** How much sooner to end a wait. It is half at most, so that short waits never just spin. */
  public long leadNanos(long waitNanos) {
    return Math.max(0, Math.min(estimateNanos, waitNanos / 2));
  }

  /** Takes in one park. One that was cut short tells nothing. */
  public void record(long askedNanos, long sleptNanos) {
    if (sleptNanos >= askedNanos) {
      long step = sleptNanos - askedNanos > estimateNanos ? STEP_UP_NANOS : -STEP_DOWN_NANOS;
      estimateNanos = Math.max(0, Math.min(estimateNanos + step, MAX_NANOS));
    }
  }
}
