package io.dueloop;

import java.time.Duration;

/**
 * A snapshot of a loop's counters. Taking it needs no help from the loop, so while the loop is busy
 * the figures may be from slightly different moments. Any thread may read it.
 */
public sealed interface LoopStats permits StatsSnapshot {
  /** Timers that are not cancelled and that the loop has not yet found to be due. */
  int pendingTimers();

  /** Callbacks that wait for their turn, hand-offs from other threads included. */
  int backlog();

  /** Tasks that have not ended. */
  int tasks();

  /** Channels that have a reader or a writer, and the poller's own, such as Netty's. */
  int channels();

  /** Iterations begun since the loop was built. */
  long iterations();

  /** Real time spent running and not waiting, since the loop was built. */
  Duration busyTime();

  /** Real time spent waiting for something to do, since the loop was built. */
  Duration idleTime();

  /**
   * The busy share of those two, from 0 to 1. For a recent figure, compare the times of two
   * snapshots.
   */
  double utilisation();

  /** How many {@linkplain Stall stalls} have begun. */
  long stalls();

  /** How many iterations were reported as {@link Lag}. */
  long lags();

  /** How many timers the loop has found to be due. */
  long dueTimers();

  /**
   * The sum of how late those were, on the loop's clock, when their iteration's callbacks began.
   */
  Duration totalLateness();

  /** How late the latest was by then, or by the end of a stall that held it up further. */
  Duration worstLateness();
}
