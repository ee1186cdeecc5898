package io.dueloop.sim.internal.events;

/**
 * Something that the seed has a link or a host do with no fault at work.
 *
 * @param to the same as {@code from} for a host, and the site for {@link Kind#BUGGIFY}
 * @param number which of its kind on this link it is, from 1
 */
public record Mishap(Kind kind, String from, String to, int number) {
  /** Stored tokens hold these names. */
  public enum Kind {
    LOST_DATAGRAM(false),
    DUPLICATED_DATAGRAM(false),
    SLOW_LINK(true),
    SPLIT_WRITES(true),
    SLOW_CALLS(true),
    BUGGIFY(false);

    /** Whether all that it does to one link or host in a run counts as one mishap. */
    final boolean lasts;

    Kind(boolean lasts) {
      this.lasts = lasts;
    }
  }
}
