package io.dueloop.sim.internal.fault;

import io.dueloop.sim.Fault;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** How many faults of each kind have struck in a search. */
public final class FaultTally {
  private final Map<Fault.Kind, Integer> counts = new EnumMap<>(Fault.Kind.class);

  public void add(List<FaultSpec> struck) {
    struck.forEach(fault -> counts.merge(fault.kind(), 1, Integer::sum));
  }

  public Map<Fault.Kind, Integer> byKind() {
    return Collections.unmodifiableMap(counts);
  }
}
