package io.dueloop.sim.internal.fault;

import io.dueloop.sim.Fault;

/** A host, as far as the choice of faults needs to know it. */
public record FaultTarget(String name, boolean isClient) {
  /** A client's links may fail, but never the client itself. */
  boolean canSuffer(Fault.Kind kind) {
    return !(isClient && FaultSpec.strikesHosts(kind));
  }
}
