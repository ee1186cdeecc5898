package io.dueloop.internal.wait;

import io.dueloop.internal.LoopAccess;
import io.dueloop.internal.util.Sneaky;
import io.dueloop.task.Awaitable;
import io.dueloop.task.Task;

/** Awaiting, for methods that declare less than {@code Exception}. */
public final class Awaits {
  private Awaits() {}

  /** Throws unless the caller is a task of this loop, even if it will not have to wait. */
  public static void checkTask(LoopAccess access, String method) {
    Task.current();
    access.check(method);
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
