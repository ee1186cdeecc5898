package io.dueloop.internal.watchdog;

import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.SharedThreads;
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
        initializeReportClasses();
        Thread started = SharedThreads.create("dueloop-watchdog", Watchdog::patrol);
        started.start();
        thread = started;
      } catch (OutOfMemoryError noThread) {
        // Loops work without it, and the next run tries again.
      }
    }
  }

  /**
   * A filling heap stalls the loop, so the first report may meet a full heap. A class of the JDK
   * that failed to initialize then would stay broken, and with it every stack trace of the program.
   */
  private static void initializeReportClasses() {
    StackTraceElement[] frames = Thread.currentThread().getStackTrace();
    new CompletableFuture<>()
        .complete(Culprit.of(() -> {}, frames, Watchdog.class, Watchdog.class));
  }

  private static void patrol() {
    LockSupport.parkNanos(0); // A first use takes heap, which the one in the catch may not have.
    while (true) {
      try {
        sampleAll();
        nap();
      } catch (Throwable error) {
        // Such as a full heap. All loops share this thread, so it goes on.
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
