package io.dueloop.sim.internal.fault;

/**
 * A fault of {@code Simulation.chaos}.
 *
 * @param plan 0 for the calls in the scenario's set-up, and 1, 2 and so on for those that hosts
 *     make
 */
public record PlannedFault(int plan, FaultSpec fault) {
  public PlannedFault with(FaultSpec changed) {
    return new PlannedFault(plan, changed);
  }
}
