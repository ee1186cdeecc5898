package io.dueloop.sim;

import java.time.Duration;
import java.util.Map;

/** What a search has done, in which no run failed. */
record Totals(int runs, Duration virtualTime, Map<String, Integer> sometimes) {}
