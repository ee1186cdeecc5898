package io.dueloop.task;

import io.dueloop.internal.job.InternalCallback;
import io.dueloop.internal.job.Job;

/** The hand-off that starts a task of {@link Async#submit}. The task has its context already. */
record Submission(TaskState<?> task, ExportedFuture<?> future) implements Job, InternalCallback {
  @Override
  public void run() {
    if (!task.tasks().loop.isClosed() && !future.isDone()) {
      task.start();
    }
    if (!future.isDone()) {
      future.follow();
    }
  }

  @Override
  public boolean isHandOff() {
    return true;
  }
}
