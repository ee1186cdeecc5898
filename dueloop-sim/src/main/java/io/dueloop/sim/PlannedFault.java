package io.dueloop.sim;

/**
 * A fault of {@link Simulation#chaos}.
 *
 * @param plan 0 for the calls in the scenario's set-up, and 1, 2 and so on for those that hosts
 *     make
 */
record PlannedFault(int plan, Fault fault) {}
