package io.dueloop.sim.internal.run;

import io.dueloop.sim.internal.events.EventLog;
import io.dueloop.sim.internal.fault.FaultSpec;
import io.dueloop.sim.internal.fault.PlannedFault;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What came of one run.
 *
 * @param verdict null if it passed
 * @param planned the faults of {@code chaos}, begun or not
 * @param begun the faults that had begun, scripted ones included
 * @param reachedInChaos when each claim of {@code sometimes} first held, if faults could still come
 *     then
 */
public record Outcome(
    long seed,
    @Nullable Verdict verdict,
    long time,
    List<PlannedFault> planned,
    List<FaultSpec> begun,
    EventLog eventLog,
    Map<String, Boolean> sometimes,
    Map<String, Long> reachedInChaos) {
  public Token token() {
    return new Token(seed, eventLog.digest(), planned);
  }

  public boolean failsAs(Outcome other) {
    return verdict != null
        && other.verdict != null
        && verdict.identity().equals(other.verdict.identity());
  }
}
