package io.dueloop.sim.internal.net;

import java.util.Set;

/**
 * What one fault does to the links between a group of nodes and all the others.
 *
 * @param amount for {@link Effect#DELAY} in nanoseconds, and for {@link Effect#LOSS} in percent
 */
public record Impairment(Effect effect, Set<Node> group, long amount) {
  /** All but the second work in both directions. */
  public enum Effect {
    CUT,
    CUT_OUTBOUND,
    DELAY,
    LOSS
  }

  boolean affects(Node from, Node to) {
    return group.contains(from) != group.contains(to)
        && (effect != Effect.CUT_OUTBOUND || group.contains(from));
  }
}
