package io.dueloop.internal.watchdog;

import io.dueloop.internal.timer.Overdue;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.SharedThreads;
import java.time.Duration;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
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
      try {
        rehearseReport();
        Thread started = SharedThreads.create("dueloop-watchdog", Watchdog::patrol);
        started.start();
        thread = started;
      } catch (OutOfMemoryError noThread) {
        // Loops work without it, and the next run tries again.
      }
    }
  }

  /**
   * A filling heap stalls the loop, so the first report may meet a full heap. None begins in one,
   * but the heap may fill during a report. A class that then failed to initialize would stay broken
   * for the whole program. So this makes a report while there is heap, and tells nobody.
   */
  private static void rehearseReport() {
    StackTraceElement[] frames = Thread.currentThread().getStackTrace();
    Culprit culprit = Culprit.of(() -> {}, frames, Watchdog.class, Watchdog.class);
    StallRecord report = new StallRecord(culprit, Duration.ZERO, Overdue.NONE);
    // The text of a virtual thread, which tells whether it waits for a carrier, needs Locale.
    String text = report.culprit().stack().toString().toLowerCase(Locale.ROOT);
    new CompletableFuture<String>().complete(text);
  }

  /** It uses no lambda, since one that fails to link in a full heap may stay broken. */
  private static void patrol() {
    LockSupport.parkNanos(0); // Resolves the class while there is heap for that.
    while (true) {
      try {
        sampleAll();
        nap();
      } catch (Throwable heapIsFull) {
        LockSupport.parkNanos(Sampler.LONGEST_PERIOD_NANOS);
      }
    }
  }

  private static void sampleAll() {
    for (Sampler sampler : RUNNING) {
      try {
        sampler.sample();
      } catch (RuntimeException torn) {
        // A sample reads a running loop without a lock. The next one starts afresh.
      }
    }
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
    if (!isNeeded()) {
      LockSupport.park();
    }
    napNanos = 0;
  }

  // These are methods of their own, so that no local variable holds a loop during the sleep.

  private static boolean isNeeded() {
    for (Sampler sampler : RUNNING) {
      if (sampler.isNeeded()) {
        return true;
      }
    }
    return false;
  }

  private static long shortestPeriod() {
    long shortest = Sampler.LONGEST_PERIOD_NANOS;
    for (Sampler sampler : RUNNING) {
      shortest = Math.min(shortest, sampler.periodNanos());
    }
    return shortest;
  }
}
