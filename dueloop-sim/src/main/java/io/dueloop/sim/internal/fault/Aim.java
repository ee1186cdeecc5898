package io.dueloop.sim.internal.fault;

import org.jspecify.annotations.Nullable;

/**
 * A fault of an earlier run, and how to find its start in another. Times are in nanoseconds.
 *
 * @param gap from the start of the aimed fault before it, or for the first, from that of the run
 * @param cue what it waits for after the gap; null to begin then
 */
public record Aim(PlannedFault planned, long gap, @Nullable Cue cue) {
  /**
   * Something that a host does.
   *
   * @param anyHost whether another host will do, which then trades parts with {@code host} in this
   *     fault and the later ones, as when another is elected leader
   * @param note one of the awaited sort, for {@link Trigger#NOTE}
   * @param skipped how many are let pass
   * @param delay from the cue to the fault
   */
  public record Cue(
      Trigger trigger, String host, boolean anyHost, String note, long skipped, long delay) {}
}
