package io.dueloop.sim;

import java.time.Duration;
import java.util.Map;

/** The one implementation of {@link Report}. */
record SearchReport(
    int runs, Duration virtualTime, Map<String, Integer> sometimes, Map<Fault.Kind, Integer> faults)
    implements Report {}
