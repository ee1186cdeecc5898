package io.dueloop.internal.wait;

import io.dueloop.internal.job.RaceLosers;
import io.dueloop.internal.loop.CurrentLoop;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.loop.TaskLifecycle;
import io.dueloop.internal.util.Sneaky;
import io.dueloop.task.Async;
import io.dueloop.task.Awaitable;
import io.dueloop.task.Task;

/** Awaiting, for methods that declare less than {@code Exception}. */
public final class Awaits {
  private Awaits() {}

  /** Throws unless the caller is a task. */
  public static void requireTask() {
    Engine engine = CurrentLoop.get();
    TaskLifecycle tasks = engine == null ? null : engine.taskLifecycle();
    if (tasks == null || !tasks.isCallerATask()) {
      Task.current(); // It throws. Asked first, it would mark each task as handed out.
    }
  }

  /** Throws unless the caller is a task of this loop, even if it will not have to wait. */
  public static void checkTask(Engine engine, String method) {
    requireTask();
    engine.check(method);
  }

  /**
   * For a task that is about to take an item. If it has just lost a race, which would drop that
   * item, this yields, and so throws the cancellation that is already in the ready queue.
   */
  public static void beforeTaking() {
    if (!RaceLosers.isEmpty() && RaceLosers.contains(Task.current())) {
      Async.yieldNow();
    }
  }

  /** Throws what the awaitable failed with, which the caller must declare. */
  public static void awaitUnchecked(Awaitable<?> awaitable) {
    try {
      awaitable.await();
    } catch (Exception e) {
      throw Sneaky.<RuntimeException>rethrow(e);
    }
  }
}
