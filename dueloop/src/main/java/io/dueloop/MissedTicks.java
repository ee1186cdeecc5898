package io.dueloop;

/** What a periodic timer does after the loop was too busy to run it on time. */
public enum MissedTicks {
  /** Runs once, late, and then on the original beat again. */
  SKIP,

  /** Makes up for every missed tick, one in each iteration, until it is back on the beat. */
  BURST,

  /** Keeps no beat: each run is due one period after the previous one ended. */
  DELAY
}
