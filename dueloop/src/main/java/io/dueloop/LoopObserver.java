package io.dueloop;

/**
 * Hears when a loop is held up, in place of the log. Pass one to {@link
 * EventLoop.Builder#observer}. Keep the methods short: one watchdog serves all loops. What they
 * throw is logged, and harms nothing.
 */
public interface LoopObserver {
  /**
   * One callback or task has passed the threshold, and still has the loop. Called on the watchdog's
   * thread.
   */
  default void stallStarted(Stall stall) {}

  /**
   * That stall is over. Called on the loop before its next callback or, if {@link #stallStarted}
   * has not returned by then, after it on the watchdog's thread.
   */
  default void stallEnded(Stall stall) {}

  /** An iteration has passed the threshold though none of its callbacks did. Called on the loop. */
  default void lagged(Lag lag) {}
}
