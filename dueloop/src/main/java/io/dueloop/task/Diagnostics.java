package io.dueloop.task;

import static java.util.Objects.requireNonNull;

import io.dueloop.TaskThreads;
import io.dueloop.internal.CallSite;
import io.dueloop.internal.Host;
import io.dueloop.internal.Jdk;
import io.dueloop.internal.Log;
import java.util.Locale;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;

/** What tasks tell a programmer that asyncio's do not. */
final class Diagnostics {
  /** An exception that is shared, or passes through many tasks, must not grow without end. */
  private static final int MOST_NOTES = 16;

  private static final AtomicBoolean ADVISED = new AtomicBoolean();

  private Diagnostics() {}

  /** In debug mode, reports a task that ends as cancelled though nobody cancelled it. */
  static void checkCancellation(Fiber<?> fiber, CancelledError error) {
    if (fiber.tasks().loop.isDebug() && fiber.requests().count == 0) {
      reportSoon(
          fiber,
          "Nobody cancelled " + fiber.describe() + ", but it died of another's cancellation",
          error);
    }
  }

  static void reportCycle(Fiber<?> fiber) {
    reportSoon(
        fiber,
        "A cycle of tasks was cancelled",
        new IllegalStateException(
            fiber.describe()
                + " awaits "
                + requireNonNull(fiber.awaited).describe()
                + ", which in the end awaits it in turn. The cycle was broken by waking it with its"
                + " cancellation. Let tasks await each other in one direction only."));
  }

  /** The handler is users' code, so it gets a turn of its own. */
  private static void reportSoon(Fiber<?> fiber, String what, Throwable error) {
    Host host = fiber.tasks().host;
    host.enqueue(() -> host.report(what, error, fiber.site()));
  }

  static void noteSpawnSite(Fiber<?> fiber, Throwable error) {
    CallSite site = fiber.site();
    if (site != null && error.getSuppressed().length < MOST_NOTES) {
      error.addSuppressed(new SpawnedAt(fiber.describe(), site));
    }
  }

  static void reportSurvivor(Fiber<?> fiber) {
    TaskDump.Entry entry = TaskDump.entryOf(fiber);
    TimeoutException error =
        new TimeoutException(
            fiber.describe()
                + " is waiting for "
                + entry.awaiting()
                + ". Let it end on a CancelledError, or give close a longer grace period.");
    error.setStackTrace(entry.stack().toArray(StackTraceElement[]::new));
    String what = "The grace period of close ran out for " + fiber.describe();
    fiber.tasks().host.report(what, error, fiber.site());
  }

  /** Says, once in a JVM, how to get the fastest kind of task thread. */
  static void adviseOnThreads(TaskThreads kind) {
    if (!TaskThreads.CARRIED.isAvailable() && !ADVISED.getAndSet(true)) {
      Log.info(
          "Tasks run on "
              + kind.name().toLowerCase(Locale.ROOT)
              + " threads. For the fastest kind, carried by the loop's thread, use Java 21 or"
              + " later with "
              + Jdk.carryingFlag());
    }
  }

  /** Shows up in a printed stack trace, as suppressed. */
  private static final class SpawnedAt extends Exception {
    private static final long serialVersionUID = 1;

    SpawnedAt(String task, CallSite site) {
      super(task + " was spawned here");
      setStackTrace(site.frames().toArray(StackTraceElement[]::new));
    }
  }
}
