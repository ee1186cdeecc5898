package io.dueloop.internal.util;

import java.util.function.BooleanSupplier;

/**
 * Lets a thread that waits for another spin before it parks, while that costs less CPU time than
 * parking. Threads may share one, since a lost update spoils only a guess.
 *
 * <p>Two threads that answer each other at once need never park. But once one has parked, its
 * answer comes late, and spinning for it is a loss. To get out of that, both must spin at the same
 * time. So each tries it during the same small part of every two milliseconds, if its waits come
 * close together. Quick answers earn the credit to go on, and late ones use it up.
 */
public class Spinner {
  private static final boolean MANY_CORES = Runtime.getRuntime().availableProcessors() > 1;

  /** In spins, for {@link #standBack}. */
  public static final int FEW_MICROSECONDS = 256;

  /** About what it costs to park a thread and wake it. */
  static final long QUICK_NANOS = 5 * Nanos.MICRO;

  /** Long enough for a parked thread to wake and answer. */
  static final long LONGEST_NANOS = 25 * Nanos.MICRO;

  static final long TRIAL_PERIOD_NANOS = 1 << 21;
  static final long TRIAL_NANOS = 100 * Nanos.MICRO;

  private static final int MOST_CREDIT = 16;
  private static final int COST_OF_LATE_ANSWER = 4;

  private int credit;
  private long lastWait;

  /**
   * Returns when the answer has come, or when it is better to park for it. A virtual thread returns
   * at once, since it parks cheaply, and would keep others from its carrier.
   */
  public final void spinUntil(BooleanSupplier answered) {
    if (!Jdk.isVirtual(Thread.currentThread())) {
      spinOnAnyThreadUntil(answered);
    }
  }

  /** For a caller that would have to wake a platform thread before it could park. */
  public final void spinOnAnyThreadUntil(BooleanSupplier answered) {
    if (!maySpin()) {
      return;
    }
    long started = now();
    boolean worthTrying = credit > 0 || (started - lastWait < TRIAL_NANOS && isTrial(started));
    lastWait = started;
    if (!worthTrying) {
      return;
    }
    long spent = 0;
    while (spent < LONGEST_NANOS && !answered.getAsBoolean()) {
      Thread.onSpinWait();
      spent = now() - started;
    }
    credit =
        spent < QUICK_NANOS
            ? Math.min(credit + 1, MOST_CREDIT)
            : Math.max(credit - COST_OF_LATE_ANSWER, 0);
  }

  private static boolean isTrial(long now) {
    return (now & (TRIAL_PERIOD_NANOS - 1)) >= TRIAL_PERIOD_NANOS - TRIAL_NANOS;
  }

  /**
   * Leaves shared memory to another thread for a moment. Two threads that take turns at a cache
   * line each pay more for that than for their work.
   */
  public static void standBack(int spins) {
    for (int left = runsBesideOthers() ? spins : 0; left > 0; left--) {
      Thread.onSpinWait();
    }
  }

  boolean maySpin() {
    return runsBesideOthers();
  }

  /** The agent answers no for a simulated thread. */
  private static boolean runsBesideOthers() {
    return MANY_CORES;
  }

  long now() {
    return System.nanoTime();
  }
}
