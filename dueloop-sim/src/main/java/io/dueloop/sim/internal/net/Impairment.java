package io.dueloop.sim.internal.net;

/**
 * What one fault does to its links.
 *
 * @param amount for {@link Effect#DELAY} in nanoseconds, and for {@link Effect#LOSS} in percent
 */
public record Impairment(Effect effect, LinkSet links, long amount) {
  /** All but the second work in both directions. */
  public enum Effect {
    CUT,
    CUT_OUTBOUND,
    DELAY,
    LOSS
  }

  boolean affects(Node from, Node to) {
    return effect == Effect.CUT_OUTBOUND ? links.leadsOut(from, to) : links.joins(from, to);
  }
}
