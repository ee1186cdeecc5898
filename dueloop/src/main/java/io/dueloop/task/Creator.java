package io.dueloop.task;

import io.dueloop.internal.util.Log;
import org.jspecify.annotations.Nullable;

/** The task that made a future, for reports. A reference to it would keep its result alive. */
record Creator(@Nullable String name, long id) {
  private static final Creator CALLBACK = new Creator(null, 0);

  /** The code that has the loop. */
  static Creator current(@Nullable LoopTasks tasks) {
    TaskState<?> task = tasks == null ? null : tasks.running();
    return task == null ? CALLBACK : task.asCreator();
  }

  @Override
  public String toString() {
    return id == 0 ? "a callback" : "task " + Log.quote(TaskState.nameOf(name, id));
  }
}
