package io.dueloop.task;

import org.jspecify.annotations.Nullable;

/**
 * Takes a request to cancel from a task down to what it awaits. Tasks that await tasks are walked
 * in a loop, so a chain of any length is safe, and a cycle is noticed and broken.
 */
final class Cancellation {
  private Cancellation() {}

  /** Adds a request on the given level of a task that has not ended. */
  static void request(Fiber<?> fiber, CancelRequests level) {
    if (accept(fiber, level)) {
      deliver(fiber);
    }
  }

  /** Returns whether the request has to be delivered now. */
  private static boolean accept(Fiber<?> fiber, CancelRequests level) {
    if (fiber.passingCancel) {
      breakCycle(fiber);
      return false;
    }
    level.count++;
    if (level != fiber.requests()) {
      level.undelivered = true;
      return false;
    }
    return true;
  }

  /** Cancels what the task awaits or, if that refuses, the task's next step. */
  static void deliver(Fiber<?> first) {
    int passed = 0;
    try {
      for (Fiber<?> fiber = first; fiber != null; fiber = passOn(fiber)) {
        fiber.passingCancel = true;
        passed++;
      }
    } finally {
      Cell<?> cell = first;
      while (passed-- > 0 && cell instanceof Fiber<?> fiber) {
        fiber.passingCancel = false;
        cell = fiber.awaited;
      }
    }
  }

  /** Returns the next task that the request has to be delivered to, if any. */
  private static @Nullable Fiber<?> passOn(Fiber<?> fiber) {
    Cell<?> awaited = fiber.awaited;
    if (awaited instanceof Fiber<?> next && !next.isDone()) {
      return accept(next, next.requests().outermost()) ? next : null;
    }
    if (awaited == null || !awaited.cancel()) {
      fiber.requests().undelivered = true;
    }
    return null;
  }

  private static void breakCycle(Fiber<?> fiber) {
    fiber.evict();
    Diagnostics.reportCycle(fiber);
  }
}
