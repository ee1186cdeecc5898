package io.dueloop.sim.internal.search;

import io.dueloop.sim.internal.events.LogEntry;
import io.dueloop.sim.internal.fault.FaultTally;
import io.dueloop.sim.internal.run.Outcome;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Adds up the runs of a search that have passed, and judges whether they tested anything. */
final class Tally {
  private final Map<String, Integer> sometimes = new LinkedHashMap<>();
  private final FaultTally faults = new FaultTally();
  private Duration virtualTime = Duration.ZERO;
  private int runs;
  private boolean anyHost;
  private boolean anyScript;
  private boolean anyChaos;
  private boolean anyPlanned;
  private boolean anyHeldBack;
  private boolean metChaos;

  int runs() {
    return runs;
  }

  /** {@code calm} is an earlier run of the same seed, which ended before its first fault. */
  void add(Outcome outcome, @Nullable Outcome calm) {
    runs++;
    virtualTime = virtualTime.plusNanos(outcome.time());
    Map<String, Boolean> claims = new LinkedHashMap<>(outcome.sometimes());
    if (calm != null) {
      calm.sometimes().forEach((claim, held) -> claims.merge(claim, held, Boolean::logicalOr));
    }
    claims.forEach((claim, held) -> sometimes.merge(claim, held ? 1 : 0, Integer::sum));
    faults.add(outcome.begun());
    Outcome.Declared declared = outcome.declared();
    anyHost |= declared.hosts() > 0;
    anyScript |= declared.scriptsFaults();
    anyChaos |= declared.chaosEnds() > 0;
    boolean buggified = outcome.wasBuggified();
    anyPlanned |= buggified || outcome.planned().stream().anyMatch(outcome::hasVictim);
    anyHeldBack |= outcome.anyHeldBack();
    metChaos = metChaos || buggified || outcome.metChaos();
  }

  /** Why the search must not pass, with the cure. Null if it may. */
  @Nullable String whyEmpty(boolean isShard) {
    if (!anyHost) {
      return "The scenario declares no host, so nothing was tested. Call sim.host or sim.client.";
    }
    String noFault = "No fault struck in any of " + runs + " seeds, though the scenario calls ";
    if (anyChaos && !anyPlanned) {
      return noFault
          + "chaos: no host can suffer the kinds that it allows. A client never crashes, pauses or has its clock skewed, and a fault of the network needs two hosts. Declare each server with sim.host, or allow other kinds.";
    }
    if (anyHeldBack && !metChaos) {
      return noFault
          + "chaos: atMostDown has held them back. Raise that limit, which counts the hosts that inject has taken down too, or allow other kinds.";
    }
    if (anyChaos && !metChaos) {
      return noFault
          + "chaos: each run ended before its first fault. Give the clients work to do after that call, or let one call sim.awaitCalm.";
    }
    if (anyScript && faults.byKind().isEmpty()) {
      return noFault
          + "inject: each run ended before the fault's time. Give it an earlier one, or let a client call sim.awaitCalm.";
    }
    String missed =
        sometimes.entrySet().stream()
            .filter(claim -> claim.getValue() == 0)
            .map(claim -> '"' + LogEntry.oneLine(claim.getKey()) + '"')
            .collect(Collectors.joining(", "));
    return missed.isEmpty() || isShard
        ? null
        : "None of "
            + runs
            + " seeds made this claim of sometimes true: "
            + missed
            + ". The scenario does not reach that case: give it more seeds, more faults or more work.";
  }

  Totals totals() {
    return new Totals(runs, virtualTime, Collections.unmodifiableMap(sometimes), faults);
  }
}
