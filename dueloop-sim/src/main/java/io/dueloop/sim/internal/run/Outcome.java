package io.dueloop.sim.internal.run;

import io.dueloop.sim.internal.events.EventLog;
import io.dueloop.sim.internal.events.Mishap;
import io.dueloop.sim.internal.events.Mishaps;
import io.dueloop.sim.internal.fault.Activity;
import io.dueloop.sim.internal.fault.FaultSpec;
import io.dueloop.sim.internal.fault.PlannedFault;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What came of one run.
 *
 * @param verdict null if it passed
 * @param failures all that went wrong, earliest first
 * @param planned the faults of {@code chaos}, begun or not
 * @param begun the faults that had begun, scripted ones included
 * @param anyHeldBack whether {@code atMostDown} has kept a fault from striking
 * @param reachedInChaos when each claim of {@code sometimes} first held, if faults could still come
 *     then
 * @param activity empty unless all faults were given, as in shrinking
 */
public record Outcome(
    long seed,
    @Nullable Verdict verdict,
    List<Failure> failures,
    long time,
    List<PlannedFault> planned,
    List<FaultSpec> begun,
    boolean anyHeldBack,
    Mishaps mishapLog,
    Declared declared,
    EventLog eventLog,
    Map<String, Boolean> sometimes,
    Map<String, Long> reachedInChaos,
    Activity activity) {
  /**
   * What the scenario has asked for.
   *
   * @param chaosEnds 0 if it has not called {@code chaos}
   */
  public record Declared(int hosts, boolean scriptsFaults, long chaosEnds) {}

  public Token token() {
    return new Token(seed, eventLog.digest(), planned, mishapLog.toRepeat());
  }

  /** Those that have happened, oldest first. */
  public List<Mishaps.Happened> mishaps() {
    return mishapLog.happened();
  }

  /** Whether a call of {@code buggify} has been true, which it is only during {@code chaos}. */
  public boolean wasBuggified() {
    return mishaps().stream().anyMatch(each -> each.mishap().kind() == Mishap.Kind.BUGGIFY);
  }

  /** False for a fault of the network in a run with only one host. */
  public boolean hasVictim(PlannedFault fault) {
    return declared.hosts() > 1 || FaultSpec.strikesHosts(fault.fault().kind());
  }

  /**
   * Whether a fault of {@code chaos} has struck. Plans are in whole microseconds, and {@code
   * atMostDown} may have spared some of a fault's hosts.
   */
  public boolean metChaos() {
    return planned.stream()
        .filter(this::hasVictim)
        .map(PlannedFault::fault)
        .anyMatch(
            plan ->
                begun.stream()
                    .anyMatch(
                        fault ->
                            fault.kind() == plan.kind()
                                && fault.start() / 1_000 == plan.start() / 1_000));
  }

  public boolean failsAs(Outcome other) {
    return verdict != null
        && other.verdict != null
        && verdict.identity().equals(other.verdict.identity());
  }
}
