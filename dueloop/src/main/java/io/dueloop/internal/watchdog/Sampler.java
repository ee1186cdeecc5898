package io.dueloop.internal.watchdog;

import io.dueloop.internal.util.Nanos;

/**
 * The watchdog's view of one loop. The loop reads no clock for it: a stall is the same position in
 * the ready queue seen again and again, and lag the same iteration. Only the watchdog's thread
 * samples.
 */
public final class Sampler {
  static final long LONGEST_PERIOD_NANOS = 100 * Nanos.MILLI;

  /** The watchdog may be this late for a sample. Beyond it, the whole JVM has probably paused. */
  private static final long TOLERATED_DELAY_NANOS = 30 * Nanos.MILLI;

  /** How long a callback keeps the loop before the first look for a deadlock. */
  private static final long FIRST_LOOK_NANOS = 200 * Nanos.MILLI;

  private final WatchedLoop loop;
  private final BusyTime busyTime;
  private final StallTracker stalls;

  /** Zero for the default, which depends on debug mode. */
  private final long fixedThresholdNanos;

  private long lastSample;

  /** When the loop last went from waiting to busy, as the previous sample saw it. */
  private long lastBusySince = -1;

  private long iteration = -1;
  private long iterationSince;
  private int position;
  private long positionSince;

  /** How long the position has stood, less the pauses that were not the callback's fault. */
  private long heldNanos;

  private long nextLookNanos = FIRST_LOOK_NANOS;
  private boolean blamed;

  public Sampler(
      String loopName, WatchedLoop loop, long fixedThresholdNanos, StallListener listener) {
    this.loop = loop;
    this.fixedThresholdNanos = fixedThresholdNanos;
    busyTime = new BusyTime(this);
    stalls = new StallTracker(loopName, loop, listener);
  }

  /** Where the loop says whether it is busy. */
  public BusyTime busyTime() {
    return busyTime;
  }

  /** Where the loop learns that it was found to be held up. */
  public StallTracker stalls() {
    return stalls;
  }

  /** Any thread may ask. */
  long thresholdNanos() {
    return fixedThresholdNanos > 0
        ? fixedThresholdNanos
        : loop.isDebug() ? 100 * Nanos.MILLI : Nanos.SECOND;
  }

  /** Any thread may ask. */
  long periodNanos() {
    return Math.max(Nanos.MILLI, Math.min(thresholdNanos() / 10, LONGEST_PERIOD_NANOS));
  }

  boolean isNeeded() {
    return busyTime.isBusy() || stalls.isStalled();
  }

  void sample() {
    long now = System.nanoTime();
    long gap = Math.min(now - lastSample, periodNanos() + TOLERATED_DELAY_NANOS);
    lastSample = now;
    long busySince = busyTime.busySince();
    boolean newIteration = isNewIteration(busySince);
    if (newIteration || loop.position() != position || !busyTime.isBusy()) {
      // It moved at some time since the last sample, and not before the loop woke.
      startOver(newIteration, busySince, now - Math.max(0, Math.min(gap / 2, now - busySince)));
      heldNanos = now - positionSince;
    } else {
      heldNanos += gap;
    }
    if (!busyTime.isBusy()) {
      return;
    }
    if (heldNanos >= thresholdNanos() && !blamed) {
      blame();
    }
    if (heldNanos >= nextLookNanos) {
      nextLookNanos = 2 * heldNanos;
      loop.lookForDeadlock(position);
    }
    if (now - iterationSince >= thresholdNanos()) {
      stalls.suspectLag(iteration, iterationSince, thresholdNanos());
    }
  }

  private boolean isNewIteration(long busySince) {
    return busySince != lastBusySince || loop.iteration() != iteration;
  }

  private void startOver(boolean newIteration, long busySince, long since) {
    stalls.endMissedStall();
    lastBusySince = busySince;
    iteration = loop.iteration();
    iterationSince = newIteration ? since : iterationSince;
    position = loop.position();
    positionSince = since;
    nextLookNanos = FIRST_LOOK_NANOS;
    blamed = false;
  }

  private void blame() {
    Culprit culprit = loop.culprit();
    // If nobody can be named, the next sample tries again.
    if (culprit != null && culprit.isKnown() && hasNotMoved()) {
      blamed = true;
      stalls.beginStall(culprit, positionSince);
    }
  }

  /** The loop may have woken during this sample, and then the time held was no callback's. */
  private boolean hasNotMoved() {
    return loop.position() == position && !isNewIteration(busyTime.busySince());
  }
}
