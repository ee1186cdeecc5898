package io.dueloop.sim.internal.fault;

import io.dueloop.internal.util.Nanos;
import io.dueloop.sim.Fault;
import io.dueloop.sim.internal.events.Mishap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where the faults of {@code Simulation.chaos} come from in one run: first those that are given,
 * and from some time on, new ones.
 *
 * @param aimed those that follow the given ones, and find their place as the run goes
 * @param from when new faults may begin
 * @param draws the seed of the new faults
 * @param kinds those that new faults may have, where {@code chaos} allows them
 * @param most how many faults the run may have before no new one is added
 * @param horizon when the run is expected to end, from which time on no new fault begins
 * @param mishaps those that may happen; null for all that the seed draws
 */
public record FaultSchedule(
    List<PlannedFault> given,
    List<Aim> aimed,
    long from,
    long draws,
    List<Fault.Kind> kinds,
    int most,
    long horizon,
    @Nullable List<Mishap> mishaps) {
  private FaultSchedule(
      List<PlannedFault> given,
      long from,
      long draws,
      long horizon,
      @Nullable List<Mishap> mishaps) {
    this(
        given,
        List.of(),
        from,
        draws,
        List.of(Fault.Kind.values()),
        Integer.MAX_VALUE,
        horizon,
        mishaps);
  }

  /** All faults are new. */
  public static FaultSchedule of(long seed, long horizon) {
    return new FaultSchedule(List.of(), 0, seed, horizon, null);
  }

  /** None is new, as in a replay. */
  public static FaultSchedule exactly(List<PlannedFault> faults, @Nullable List<Mishap> mishaps) {
    return new FaultSchedule(faults, Nanos.NEVER, 0, Nanos.NEVER, mishaps);
  }

  /** Follows an earlier run of the same seed up to this time, and then goes another way. */
  public static FaultSchedule branching(List<PlannedFault> earlier, long time, long draws) {
    return new FaultSchedule(
        earlier.stream().filter(each -> each.fault().start() < time).toList(),
        time,
        draws,
        Nanos.NEVER,
        null);
  }

  public FaultSchedule followedBy(List<Aim> aims) {
    return new FaultSchedule(given, aims, from, draws, kinds, most, horizon, mishaps);
  }

  public FaultSchedule limitedTo(List<Fault.Kind> fewerKinds, int mostFaults) {
    return new FaultSchedule(given, aimed, from, draws, fewerKinds, mostFaults, horizon, mishaps);
  }
}
