package io.dueloop.internal.job;

import org.jspecify.annotations.Nullable;

/** The step of a task, as far as reports know it. Any thread may ask. */
public interface TaskStep {
  String taskName();

  long taskId();

  /** What the task waits for, in words; null once it has ended. */
  @Nullable String awaiting();
}
