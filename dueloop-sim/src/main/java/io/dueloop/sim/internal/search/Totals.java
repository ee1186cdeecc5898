package io.dueloop.sim.internal.search;

import io.dueloop.sim.internal.fault.FaultTally;
import java.time.Duration;
import java.util.Map;

/** What a search has done, in which no run failed. */
public record Totals(
    int runs, Duration virtualTime, Map<String, Integer> sometimes, FaultTally faults) {}
