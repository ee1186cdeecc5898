package io.dueloop.task;

import io.dueloop.TimerHandle;
import io.dueloop.internal.job.InternalCallback;
import io.dueloop.internal.job.Job;
import io.dueloop.internal.util.Nanos;
import org.jspecify.annotations.Nullable;

/** The hidden promise that a sleeping task awaits, and the timer's callback that completes it. */
final class Sleep extends FutureState<@Nullable Void> implements Job, InternalCallback {
  private final TaskState<?> task;
  private final TimerHandle timer;

  private Sleep(TaskState<?> task, long when) {
    super(task.tasks());
    this.task = task;
    this.timer = task.tasks().loop.callAt(when, this);
  }

  static void until(TaskState<?> task, long when) {
    Sleep sleep = new Sleep(task, when);
    try {
      task.suspend(sleep);
      sleep.valueOrThrow();
    } finally {
      sleep.timer.cancel();
    }
  }

  @Override
  String describe() {
    long when = timer.when();
    return when == Nanos.NEVER ? "an endless sleep" : "a sleep until " + Nanos.text(when);
  }

  @Override
  public void run() {
    complete(null);
  }

  @Override
  public String label() {
    return "the sleep of " + task.describe();
  }
}
