package io.dueloop.task;

import org.jspecify.annotations.Nullable;

/**
 * Takes a request to cancel from a task down to what it awaits. Tasks that await tasks are walked
 * in a loop, so a chain of any length is safe, and a cycle is noticed and broken.
 */
final class Cancellation {
  private Cancellation() {}

  /** Adds a request on the given level of a task that has not ended. */
  static void request(TaskState<?> task, CancelRequests level) {
    if (accept(task, level)) {
      deliver(task);
    }
  }

  /** Returns whether the request has to be delivered now. */
  private static boolean accept(TaskState<?> task, CancelRequests level) {
    if (task.passingCancel) {
      breakCycle(task);
      return false;
    }
    level.count++;
    if (level != task.requests()) {
      level.undelivered = true;
      return false;
    }
    return true;
  }

  /** Cancels what the task awaits or, if that refuses, the task's next step. */
  static void deliver(TaskState<?> first) {
    int passed = 0;
    try {
      for (TaskState<?> task = first; task != null; task = passOn(task)) {
        task.passingCancel = true;
        passed++;
      }
    } finally {
      FutureState<?> future = first;
      while (passed-- > 0 && future instanceof TaskState<?> task) {
        task.passingCancel = false;
        future = task.awaited;
      }
    }
  }

  /** Returns the next task that the request has to be delivered to, if any. */
  private static @Nullable TaskState<?> passOn(TaskState<?> task) {
    FutureState<?> awaited = task.awaited;
    if (awaited instanceof TaskState<?> next && !next.isDone()) {
      return accept(next, next.requests().outermost()) ? next : null;
    }
    if (awaited == null || !awaited.cancel()) {
      task.requests().undelivered = true;
    }
    return null;
  }

  private static void breakCycle(TaskState<?> task) {
    task.forceCancellation();
    Diagnostics.reportCycle(task);
  }
}
