package io.dueloop.sync;

import io.dueloop.internal.LoopAccess;
import io.dueloop.internal.thread.CurrentLoop;
import io.dueloop.task.Task;
import org.jspecify.annotations.Nullable;

/**
 * The loop that a lock or a queue belongs to: that of the first task to call a suspending method.
 */
final class LoopBinding {
  private @Nullable LoopAccess loop;

  /** Checks the caller of a suspending method, and binds to its loop. */
  void checkTask(String method) {
    Task.current();
    LoopAccess current = CurrentLoop.get();
    if (loop != current) {
      check(method);
      loop = current;
    }
  }

  /** Checks the caller of a method that never suspends. */
  void check(String method) {
    if (loop != null) {
      loop.check(method);
    }
  }
}
