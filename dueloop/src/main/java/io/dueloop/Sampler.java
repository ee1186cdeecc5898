package io.dueloop;

import io.dueloop.internal.Nanos;

/**
 * The watchdog's view of one loop. The loop reads no clock for it: a stall is the same position in
 * the ready queue seen again and again, and lag the same iteration. Only the watchdog's thread
 * samples.
 */
final class Sampler {
  static final long LONGEST_PERIOD_NANOS = 100 * Nanos.MILLI;

  /** The watchdog may be this late for a sample. Beyond it, the whole JVM has probably paused. */
  private static final long TOLERATED_DELAY_NANOS = 30 * Nanos.MILLI;

  private final Engine engine;

  /** Zero for the default, which depends on debug mode. */
  private final long fixedThresholdNanos;

  private long lastSample;
  private long lastStretch = -1;
  private long iteration = -1;
  private long iterationSince;
  private int position;
  private long positionSince;

  /** How long the position has stood, less the pauses that were not the callback's fault. */
  private long heldNanos;

  private boolean blamed;

  Sampler(Engine engine, long fixedThresholdNanos) {
    this.engine = engine;
    this.fixedThresholdNanos = fixedThresholdNanos;
  }

  /** Any thread may ask. */
  long thresholdNanos() {
    return fixedThresholdNanos > 0
        ? fixedThresholdNanos
        : engine.debug ? 100 * Nanos.MILLI : Nanos.SECOND;
  }

  /** Any thread may ask. */
  long periodNanos() {
    return Math.max(Nanos.MILLI, Math.min(thresholdNanos() / 10, LONGEST_PERIOD_NANOS));
  }

  boolean isNeeded() {
    return engine.busyTime.isBusy() || engine.stalls.isStalled();
  }

  void sample() {
    long now = System.nanoTime();
    long gap = Math.min(now - lastSample, periodNanos() + TOLERATED_DELAY_NANOS);
    lastSample = now;
    long stretch = engine.busyTime.busySince();
    boolean newIteration = stretch != lastStretch || engine.iteration.count() != iteration;
    if (newIteration || engine.iteration.position() != position || !engine.busyTime.isBusy()) {
      // It moved at some time since the last sample, and not before the loop woke.
      startOver(newIteration, stretch, now - Math.max(0, Math.min(gap / 2, now - stretch)));
      heldNanos = now - positionSince;
    } else {
      heldNanos += gap;
    }
    if (!engine.busyTime.isBusy()) {
      return;
    }
    if (heldNanos >= thresholdNanos() && !blamed) {
      blame();
    }
    if (now - iterationSince >= thresholdNanos()) {
      engine.stalls.suspectLag(iteration, iterationSince);
    }
  }

  private void startOver(boolean newIteration, long stretch, long since) {
    engine.stalls.endMissedStall();
    lastStretch = stretch;
    iteration = engine.iteration.count();
    iterationSince = newIteration ? since : iterationSince;
    position = engine.iteration.position();
    positionSince = since;
    blamed = false;
  }

  private void blame() {
    Runnable entry = engine.iteration.running();
    Thread holder = engine.ownership.holder();
    if (entry == null || holder == null) {
      return;
    }
    Culprit culprit =
        Culprit.of(entry, holder.getStackTrace(), Iteration.class, engine.channels.pollerType());
    // With no line to show, the thread was held up in our own code. The next sample tries again.
    if (!culprit.stack().isEmpty() && engine.iteration.position() == position) {
      blamed = true;
      engine.stalls.beginStall(culprit, positionSince);
    }
  }
}
