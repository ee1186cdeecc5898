package io.dueloop.internal.loop;

import io.dueloop.internal.util.Nanos;

/**
 * The servers of a loop that are giving their connections time to end. Each has a limit of its own,
 * so the default grace period of a cancelled main task counts from the end of the last drain. A
 * grace period that the user has set is not moved. Only the loop's owner may use this.
 */
public final class Drains {
  private final LoopTime time;
  private final long graceAfterNanos;
  private int underWay;
  private long graceEnd;

  Drains(LoopTime time, long graceAfterNanos) {
    this.time = time;
    this.graceAfterNanos = graceAfterNanos;
  }

  public void begin() {
    underWay++;
  }

  public void end() {
    underWay--;
    graceEnd = Nanos.plus(time.now(), graceAfterNanos);
  }

  /** How long a main task must still be given at least. Ask again after that time. */
  public long graceLeftNanos() {
    return underWay > 0 ? graceAfterNanos : Math.max(0, graceEnd - time.now());
  }
}
