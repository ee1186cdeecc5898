package io.dueloop.sim.internal.net;

import java.util.Set;

/**
 * The links that one fault strikes: those between two groups of nodes.
 *
 * @param far empty for all that are not near
 */
public record LinkSet(Set<Node> near, Set<Node> far) {
  boolean leadsOut(Node from, Node to) {
    return from != to
        && near.contains(from)
        && (far.isEmpty() ? !near.contains(to) : far.contains(to));
  }

  /** In either direction. */
  boolean joins(Node one, Node other) {
    return leadsOut(one, other) || leadsOut(other, one);
  }
}
