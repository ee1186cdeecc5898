package io.dueloop.task;

import org.jspecify.annotations.Nullable;

/**
 * The requests to cancel a task, at one depth of {@link Async#uncancellable}. Only the innermost
 * level's reach the task. A request goes to the level of whoever makes it, so a time-out inside an
 * uncancellable block works, and one around it waits.
 */
final class CancelRequests {
  final @Nullable CancelRequests outer;
  int count;

  /** asyncio's must-cancel: a request that no awaited future has taken over. */
  boolean undelivered;

  CancelRequests(@Nullable CancelRequests outer) {
    this.outer = outer;
  }

  /** The count saturates. */
  void add(int requests) {
    count = sum(count, requests);
  }

  private static int sum(int a, int b) {
    return (int) Math.min((long) a + b, Integer.MAX_VALUE);
  }

  /** The level of requests from outside the task. */
  CancelRequests outermost() {
    CancelRequests level = this;
    while (level.outer != null) {
      level = level.outer;
    }
    return level;
  }

  int total() {
    int total = 0;
    for (CancelRequests level = this; level != null; level = level.outer) {
      total = sum(total, level.count);
    }
    return total;
  }

  /** Returns how many remain on this level. */
  int withdraw() {
    if (count > 0 && --count == 0) {
      undelivered = false;
    }
    return count;
  }

  /** Withdraws one from the outermost level that has any, and returns the total. */
  int withdrawAny() {
    CancelRequests chosen = this;
    for (CancelRequests level = outer; level != null; level = level.outer) {
      chosen = level.count > 0 ? level : chosen;
    }
    chosen.withdraw();
    return total();
  }

  boolean takeUndelivered() {
    boolean was = undelivered;
    undelivered = false;
    return was;
  }
}
