package io.dueloop.sim.internal.net;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

/** The times at which Linux tries again: each wait is twice the last, up to two minutes. */
final class Backoff {
  /** The least time that TCP waits for an acknowledgement. */
  static final long LEAST_WAIT_NANOS = MILLISECONDS.toNanos(200);

  private static final long LONGEST_WAIT_NANOS = SECONDS.toNanos(120);

  /** The kernel counts in ticks, and rounds a round trip up to one or two of them. */
  private static final long MOST_ROUNDING_NANOS = MILLISECONDS.toNanos(8);

  /** The kernel's timers are coarse, so they fire a few percent late. */
  private static final int MOST_LATENESS_PER_MILLE = 45;

  private final long start;
  private final long latenessPerMille;
  private final int evenWaits;
  private long wait;
  private long due;
  private int tries;

  /** The first {@code evenWaits} waits are all {@code firstWait}. */
  Backoff(Link link, long start, long firstWait, int evenWaits) {
    this.start = start;
    this.evenWaits = evenWaits;
    latenessPerMille = link.timers.between(0, MOST_LATENESS_PER_MILLE);
    wait = Math.min(firstWait, LONGEST_WAIT_NANOS);
    due = start + lateWait();
  }

  /** Begins with the retransmission time-out of a connection over this link. */
  static Backoff ofConnection(Link link, long start, int evenWaits) {
    long roundTrip = link.usualLatency() + link.reverse().usualLatency();
    long rounding = link.timers.between(0, MOST_ROUNDING_NANOS);
    return new Backoff(link, start, LEAST_WAIT_NANOS + roundTrip + rounding, evenWaits);
  }

  private long lateWait() {
    return wait + wait * latenessPerMille / 1000;
  }

  /** Counts the try that was due, and moves on to the next. */
  void advance() {
    if (++tries >= evenWaits) {
      wait = Math.min(2 * wait, LONGEST_WAIT_NANOS);
    }
    due += lateWait();
  }

  /** Begins the present wait again. */
  void restart(long now) {
    due = now + lateWait();
  }

  long start() {
    return start;
  }

  long due() {
    return due;
  }

  int tries() {
    return tries;
  }

  boolean isAtLongestWait() {
    return wait == LONGEST_WAIT_NANOS;
  }
}
