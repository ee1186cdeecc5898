package io.dueloop.net;

import io.dueloop.internal.Host;
import io.dueloop.internal.Sneaky;
import io.dueloop.task.Awaitable;
import io.dueloop.task.Task;

/** Awaiting, for methods that declare less than {@code Exception}. */
final class Awaits {
  private Awaits() {}

  /** Throws unless the caller is a task of this loop, even if it will not have to wait. */
  static void checkTask(Host host, String method) {
    Task.current();
    host.check(method);
  }

  /** Throws what the awaitable failed with, which the caller must declare. */
  static void quietly(Awaitable<?> awaitable) {
    try {
      awaitable.await();
    } catch (Exception e) {
      throw Sneaky.<RuntimeException>rethrow(e);
    }
  }
}
