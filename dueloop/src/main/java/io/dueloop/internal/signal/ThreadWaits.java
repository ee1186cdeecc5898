package io.dueloop.internal.signal;

import static java.util.stream.Collectors.joining;

import io.dueloop.internal.util.JvmExit;
import io.dueloop.internal.util.Log;
import io.dueloop.internal.util.Nanos;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The waits for other threads while the process stops. An interrupt ends none of them. */
final class ThreadWaits {
  /** What a caller closes may have the default grace period, however short the run's own is. */
  private static final long LEAST_GRACE_NANOS = 5 * Nanos.SECOND;

  /** Enough for a close that has used up its grace period to give up, and for what follows it. */
  private static final long MARGIN_NANOS = 2 * Nanos.SECOND;

  /** What a signal is delayed by for a main thread that may never end. */
  private static final long BRIEF_NANOS = Nanos.SECOND;

  private static final long LOOK_MILLIS = 50;

  private ThreadWaits() {}

  static boolean isMain(Thread thread) {
    return thread.getName().equals("main");
  }

  /** Waits for a thread whose run has ended, and says where it is if it takes too long. */
  static void awaitUnwinding(Thread caller, long graceNanos) {
    long nanos = Nanos.plus(Math.max(graceNanos, LEAST_GRACE_NANOS), MARGIN_NANOS);
    if (!await(caller, nanos, () -> hasUnwound(caller))) {
      Log.warning(
          "The JVM exits without waiting longer for thread "
              + Log.quote(caller.getName())
              + ", which still runs "
              + nanos / Nanos.SECOND
              + " s after its Async.run was stopped. Let the CancelledError end the thread, or"
              + " set a longer shutdownGrace."
              + Stream.of(caller.getStackTrace())
                  .map(frame -> System.lineSeparator() + "\tat " + frame)
                  .collect(joining()));
    }
  }

  /** Waits a moment for the main thread, and longer while it is closing something. */
  static void awaitMainBriefly() {
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (isMain(thread) && !await(thread, BRIEF_NANOS, () -> hasUnwound(thread))) {
        await(
            thread,
            LEAST_GRACE_NANOS + MARGIN_NANOS,
            () -> !isIn(thread, frame -> frame.getMethodName().equals("close")));
        // What follows the last close, such as printing its exception, takes a moment too.
        await(thread, LOOK_MILLIS * Nanos.MILLI, () -> false);
      }
    }
  }

  private static boolean hasUnwound(Thread thread) {
    return JvmExit.isCalledBy(thread) || isIn(thread, ThreadWaits::waitsForWork);
  }

  /** A pool's thread does not end. It has unwound when it is back in its pool. */
  private static boolean waitsForWork(StackTraceElement frame) {
    String method = frame.getClassName() + "." + frame.getMethodName();
    return method.endsWith(".ThreadPoolExecutor.getTask")
        || method.endsWith(".ForkJoinPool.awaitWork");
  }

  private static boolean isIn(Thread thread, Predicate<StackTraceElement> method) {
    return Stream.of(thread.getStackTrace()).anyMatch(method);
  }

  /** For a thread that ends within a bound of its own. */
  static void join(Thread thread) {
    await(thread, Long.MAX_VALUE, () -> false);
  }

  /** Returns whether, within that time, the thread ended or {@code enough} held. */
  static boolean await(Thread thread, long nanos, BooleanSupplier enough) {
    long since = System.nanoTime();
    while (thread.isAlive() && !enough.getAsBoolean()) {
      if (System.nanoTime() - since >= nanos) {
        return false;
      }
      try {
        thread.join(LOOK_MILLIS);
      } catch (InterruptedException ignored) {
        // The waiting thread is ours, and has nothing else to do.
      }
    }
    return true;
  }
}
