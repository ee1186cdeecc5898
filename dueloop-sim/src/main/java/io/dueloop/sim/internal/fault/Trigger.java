package io.dueloop.sim.internal.fault;

/** What a host does that a fault can be aimed at. */
public enum Trigger {
  /** The end of any iteration of a host's loop. Busy times have more of them. */
  ITERATION,
  /** A note, or a claim of {@code sometimes} that holds: what the scenario finds worth saying. */
  NOTE,
  DISK_CALL
}
