package io.dueloop.internal.watchdog;

import io.dueloop.internal.util.Nanos;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The one daemon thread that samples all running loops. It knows a loop only during a run, so it
 * keeps none alive. Once all are idle it sleeps, and the first to get busy wakes it.
 */
final class Watchdog {
  private static final Set<Sampler> RUNNING = ConcurrentHashMap.newKeySet();
  private static volatile @Nullable Thread thread;

  /** How long the present sleep is; {@link Nanos#NEVER} for one that only a loop ends. */
  private static volatile long napNanos = Nanos.NEVER;

  private Watchdog() {}

  static void watch(Sampler sampler) {
    RUNNING.add(sampler);
    if (thread == null) {
      start();
    }
  }

  static void forget(Sampler sampler) {
    RUNNING.remove(sampler);
  }

  /** A loop calls this after it has marked itself busy. */
  static void needSampleEvery(long nanos) {
    if (napNanos > nanos) {
      napNanos = 0;
      LockSupport.unpark(thread);
    }
  }

  private static synchronized void start() {
    if (thread == null) {
      Thread started = new Thread(null, Watchdog::patrol, "dueloop-watchdog", 0, false);
      started.setDaemon(true);
      try {
        started.start();
        thread = started;
      } catch (OutOfMemoryError noThread) {
        // Loops work without it, and the next run tries again.
      }
    }
  }

  private static void patrol() {
    while (true) {
      try {
        sampleAll();
      } catch (OutOfMemoryError | RuntimeException tornOrTight) {
        // A sample reads a running loop without a lock. The next one starts afresh.
      }
      nap();
    }
  }

  private static void sampleAll() {
    RUNNING.forEach(Sampler::sample);
  }

  /**
   * Sleeps one period even if all are idle, so that a lightly loaded loop seldom has to wake it.
   */
  private static void nap() {
    long period = shortestPeriod();
    napNanos = period;
    Thread.interrupted();
    LockSupport.parkNanos(period);
    napNanos = Nanos.NEVER;
    if (RUNNING.stream().noneMatch(Sampler::isNeeded)) {
      LockSupport.park();
    }
    napNanos = 0;
  }

  /** A method of its own, so that no local variable holds a loop during the sleep. */
  private static long shortestPeriod() {
    return RUNNING.stream()
        .mapToLong(Sampler::periodNanos)
        .min()
        .orElse(Sampler.LONGEST_PERIOD_NANOS);
  }
}
