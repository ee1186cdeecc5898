package io.dueloop.sim.internal.fault;

import io.dueloop.internal.util.Nanos;
import io.dueloop.sim.Fault;
import java.util.List;

/**
 * Where the faults of {@code Simulation.chaos} come from in one run: first those that are given,
 * and from some time on, new ones.
 *
 * @param from when new faults may begin
 * @param draws the seed of the new faults
 * @param kinds those that new faults may have, where {@code chaos} allows them
 * @param most how many faults the run may have before no new one is added
 */
public record FaultSchedule(
    List<PlannedFault> given, long from, long draws, List<Fault.Kind> kinds, int most) {
  private FaultSchedule(List<PlannedFault> given, long from, long draws) {
    this(given, from, draws, List.of(Fault.Kind.values()), Integer.MAX_VALUE);
  }

  /** All faults are new. */
  public static FaultSchedule of(long seed) {
    return new FaultSchedule(List.of(), 0, seed);
  }

  /** None is new, as in a replay. */
  public static FaultSchedule exactly(List<PlannedFault> faults) {
    return new FaultSchedule(faults, Nanos.NEVER, 0);
  }

  /** Follows an earlier run of the same seed up to this time, and then goes another way. */
  public static FaultSchedule branching(List<PlannedFault> earlier, long time, long draws) {
    return new FaultSchedule(
        earlier.stream().filter(each -> each.fault().start() < time).toList(), time, draws);
  }

  public FaultSchedule limitedTo(List<Fault.Kind> fewerKinds, int mostFaults) {
    return new FaultSchedule(given, from, draws, fewerKinds, mostFaults);
  }
}
