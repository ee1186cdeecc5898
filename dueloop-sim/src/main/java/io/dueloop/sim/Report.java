package io.dueloop.sim;

import java.time.Duration;
import java.util.Map;

/**
 * What a search or a replay has done, in which no run failed. Any thread may read it, without
 * suspending.
 */
public sealed interface Report permits SearchReport {
  /** How many seeds ran. Those that ran twice count once. */
  int runs();

  /** The simulated time of all those runs together. */
  Duration virtualTime();

  /** Each claim of {@link Simulation#sometimes}, with the number of seeds in which it held. */
  Map<String, Integer> sometimes();

  /**
   * How many faults of each kind struck in those runs, scripted ones included. A kind of which none
   * struck is absent.
   */
  Map<Fault.Kind, Integer> faults();
}
