package io.dueloop.task;

import java.util.List;

/** Takes a request to cancel from a task down to what it awaits. */
final class Cancellation {
  private Cancellation() {}

  /** Adds a request on the given level of a task that has not ended. */
  static void request(TaskState<?> task, CancelRequests level) {
    level.add(1);
    if (level == task.requests()) {
      deliver(task);
    } else {
      level.undelivered = true;
    }
  }

  /** Cancels what the task awaits or, if that refuses, the task's next step. */
  static void deliver(TaskState<?> task) {
    FutureState<?> awaited = task.awaited;
    if (awaited != null && CancellationWalk.passesOn(awaited)) {
      new CancellationWalk(task.tasks()).deliver(task);
    } else if (awaited == null || !awaited.cancel()) {
      task.requests().undelivered = true;
    }
  }

  /**
   * Has the effect of cancelling each of the futures in turn, and costs less if they await each
   * other. Returns whether any accepted.
   */
  static boolean requestAll(LoopTasks tasks, List<? extends Awaitable<?>> futures) {
    return new CancellationWalk(tasks).cancel(futures);
  }
}
