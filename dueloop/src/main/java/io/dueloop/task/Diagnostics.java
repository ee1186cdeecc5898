package io.dueloop.task;

import static java.util.Objects.requireNonNull;

import io.dueloop.TaskThreads;
import io.dueloop.internal.job.CallSite;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.thread.LockOwners;
import io.dueloop.internal.util.Jdk;
import io.dueloop.internal.util.Log;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;

/** What tasks tell a programmer that asyncio's do not. */
final class Diagnostics {
  /** An exception that is shared, or passes through many tasks, must not grow without end. */
  private static final int MOST_NOTES = 16;

  /** How many tasks of a cycle its report shows. */
  private static final int MOST_NAMED = 10;

  private static final AtomicBoolean ADVISED = new AtomicBoolean();

  private Diagnostics() {}

  /** Reports what would be lost with the error of a task that ends as cancelled. */
  static void checkCancellation(TaskState<?> task, CancelledError error) {
    reportFailedCleanUp(task, error);
    if ((error.isCollateral || task.tasks().loop.isDebug()) && task.requests().count == 0) {
      String cure =
          error.isCollateral
              ? " of a future that both awaited. Let each await future.copy(). This was"
              : "";
      reportSoon(
          task,
          "Nobody cancelled " + task.describe() + ", but it died of another's cancellation" + cure,
          error);
    }
  }

  /**
   * For a cancellation that goes no further. If a resource failed to close while it unwound the
   * task, Java has added that failure to it as suppressed, where nobody would see it.
   */
  static void reportFailedCleanUp(TaskState<?> task, CancelledError cancelled) {
    Deque<CancelledError> left = new ArrayDeque<>(List.of(cancelled));
    while (!left.isEmpty()) {
      CancelledError error = left.remove();
      Throwable[] suppressed = error.getSuppressed();
      for (; error.reported < suppressed.length; error.reported++) {
        if (suppressed[error.reported] instanceof CancelledError again) {
          left.add(again);
        } else {
          reportSoon(
              task,
              "The clean-up of cancelled " + task.describe() + " failed",
              suppressed[error.reported]);
        }
      }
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

  /** Reports a cycle, in which each task awaits the next. Returns what the first is to throw. */
  static IllegalStateException reportDeadlock(List<TaskState<?>> cycle) {
    TaskState<?> first = cycle.get(0);
    StringBuilder text =
        new StringBuilder(first.describe())
            .append(" is in a cycle of awaits on ")
            .append(first.tasks().loop)
            .append(", so its await fails. Let tasks await each other in one direction only.");
    for (TaskState<?> task : cycle.subList(0, Math.min(cycle.size(), MOST_NAMED))) {
      TaskDump.Entry entry = new TaskDump(List.of(task)).tasks().get(0);
      text.append("\n  ").append(entry);
      entry.stack().forEach(frame -> text.append("\n\tat ").append(frame));
    }
    if (cycle.size() > MOST_NAMED) {
      text.append("\n  and ").append(cycle.size() - MOST_NAMED).append(" more tasks");
    }
    IllegalStateException error = new AwaitCycleException(text.toString());
    reportSoon(first, "A cycle of awaits through " + first.describe() + " was broken", error);
    return error;
  }

  /** Whether the handler has had this error already, wherever it travels. */
  static boolean wasReported(Throwable error) {
    return error instanceof AwaitCycleException;
  }

  /** On the task's thread. It walks the stack, so it is for debug mode. */
  static void refuseAwaitInLock(TaskState<?> task) {
    boolean inInitializer = LockOwners.isInInitializer();
    if (inInitializer || LockOwners.isInMonitor()) {
      throw new IllegalStateException(
          task.describe()
              + " cannot await inside "
              + (inInitializer ? "a class initializer" : "synchronized")
              + ": the next task or callback to need that lock would block "
              + task.tasks().loop
              + ". "
              + LockDeadlock.CURE);
    }
  }

  /** The handler is users' code, so it runs as a callback of its own. */
  static void reportSoon(TaskState<?> task, String what, Throwable error) {
    Engine engine = task.tasks().engine;
    engine.enqueue(() -> engine.report(what, error, task.site()));
  }

  static void noteSpawnSite(TaskState<?> task, Throwable error) {
    CallSite site = task.site();
    if (site != null && error.getSuppressed().length < MOST_NOTES) {
      error.addSuppressed(new SpawnedAt(task.describe(), site));
    }
  }

  static void reportSurvivors(List<TaskState<?>> survivors) {
    reportOverdue(survivors, "The grace period of close ran out for ");
  }

  /** Reports each task with what it waits for, and where. */
  static void reportOverdue(List<TaskState<?>> tasks, String what) {
    List<TaskDump.Entry> entries = new TaskDump(tasks).tasks();
    for (int i = 0; i < tasks.size(); i++) {
      TaskState<?> task = tasks.get(i);
      TimeoutException error =
          new TimeoutException(
              task.describe()
                  + " is waiting for "
                  + entries.get(i).awaiting()
                  + ". Let it end on a CancelledError, or give it a longer grace period.");
      error.setStackTrace(entries.get(i).stack().toArray(StackTraceElement[]::new));
      task.tasks().engine.report(what + task.describe(), error, task.site());
    }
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

  private static final class AwaitCycleException extends IllegalStateException {
    private static final long serialVersionUID = 1;

    AwaitCycleException(String message) {
      super(message);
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
