package io.dueloop.task;

import io.dueloop.internal.job.CallSite;
import io.dueloop.internal.job.TaskStep;
import io.dueloop.internal.thread.Steppable;
import io.dueloop.internal.thread.TaskThread;
import org.jspecify.annotations.Nullable;

/** A task's entry in the ready queue, and among the listeners of whatever it awaits. */
final class Step extends DoneListener implements TaskStep, Steppable.Entry {
  final TaskState<?> task;

  Step(TaskState<?> task) {
    this.task = task;
  }

  @Override
  public void run() {
    task.taskThread.step();
  }

  @Override
  public TaskThread taskThread() {
    return task.taskThread;
  }

  /** A task that is still there at this point has refused to be unwound, and is abandoned. */
  @Override
  public void atClose() {}

  @Override
  public String label() {
    return task.describe();
  }

  @Override
  public @Nullable CallSite site() {
    return task.site();
  }

  @Override
  public String taskName() {
    return task.name();
  }

  @Override
  public long taskId() {
    return task.id;
  }

  @Override
  public @Nullable String awaiting() {
    FutureState<?> awaited = task.awaited;
    return task.isDone() ? null : awaited == null ? "its turn" : awaited.describe();
  }
}
