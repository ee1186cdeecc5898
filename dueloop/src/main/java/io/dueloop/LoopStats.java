package io.dueloop;

/**
 * A snapshot of a loop's counters. Taking it needs no help from the loop, so while the loop is busy
 * the figures may be from slightly different moments. Any thread may read it.
 */
public sealed interface LoopStats permits Snapshot {
  /** Timers that are not cancelled and that the loop has not yet found to be due. */
  int pendingTimers();

  /** Callbacks that wait for their turn, hand-offs from other threads included. */
  int backlog();

  /** Channels that have a reader or a writer. */
  int channels();

  /** Iterations begun since the loop was built. */
  long iterations();
}
