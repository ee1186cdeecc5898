package io.dueloop.task;

import static java.util.Objects.requireNonNull;

import io.dueloop.TaskThreads;
import io.dueloop.internal.LoopAccess;
import io.dueloop.internal.job.CallSite;
import io.dueloop.internal.thread.Jdk;
import io.dueloop.internal.util.Log;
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
  static void checkCancellation(TaskState<?> task, CancelledError error) {
    if (task.tasks().loop.isDebug() && task.requests().count == 0) {
      reportSoon(
          task,
          "Nobody cancelled " + task.describe() + ", but it died of another's cancellation",
          error);
    }
  }

  static void reportCycle(TaskState<?> task) {
    reportSoon(
        task,
        "A cycle of tasks was cancelled",
        new IllegalStateException(
            task.describe()
                + " awaits "
                + requireNonNull(task.awaited).describe()
                + ", which in the end awaits it in turn. The cycle was broken by waking it with its"
                + " cancellation. Let tasks await each other in one direction only."));
  }

  /** The handler is users' code, so it runs as a callback of its own. */
  private static void reportSoon(TaskState<?> task, String what, Throwable error) {
    LoopAccess access = task.tasks().access;
    access.enqueue(() -> access.report(what, error, task.site()));
  }

  static void noteSpawnSite(TaskState<?> task, Throwable error) {
    CallSite site = task.site();
    if (site != null && error.getSuppressed().length < MOST_NOTES) {
      error.addSuppressed(new SpawnedAt(task.describe(), site));
    }
  }

  static void reportSurvivor(TaskState<?> task) {
    TaskDump.Entry entry = TaskDump.entryOf(task);
    TimeoutException error =
        new TimeoutException(
            task.describe()
                + " is waiting for "
                + entry.awaiting()
                + ". Let it end on a CancelledError, or give close a longer grace period.");
    error.setStackTrace(entry.stack().toArray(StackTraceElement[]::new));
    String what = "The grace period of close ran out for " + task.describe();
    task.tasks().access.report(what, error, task.site());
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
