package io.dueloop.sim;

import io.dueloop.internal.util.Nanos;
import java.util.List;

/**
 * Where the faults of {@link Simulation#chaos} come from in one run: first those that are given,
 * and from some time on, new ones.
 *
 * @param from when new faults may begin
 * @param draws the seed of the new faults
 * @param kinds those that new faults may have, where {@code chaos} allows them
 * @param most how many faults the run may have before no new one is added
 */
record Script(List<PlannedFault> given, long from, long draws, List<Fault.Kind> kinds, int most) {
  private Script(List<PlannedFault> given, long from, long draws) {
    this(given, from, draws, List.of(Fault.Kind.values()), Integer.MAX_VALUE);
  }

  /** All faults are new. */
  static Script of(long seed) {
    return new Script(List.of(), 0, seed);
  }

  /** None is new, as in a replay. */
  static Script exactly(List<PlannedFault> faults) {
    return new Script(faults, Nanos.NEVER, 0);
  }

  /** Follows an earlier run of the same seed up to this time, and then goes another way. */
  static Script branching(List<PlannedFault> earlier, long time, long draws) {
    return new Script(
        earlier.stream().filter(each -> each.fault().start < time).toList(), time, draws);
  }

  Script limitedTo(List<Fault.Kind> fewerKinds, int mostFaults) {
    return new Script(given, from, draws, fewerKinds, mostFaults);
  }
}
