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

  /** The level of requests from outside the task. */
  CancelRequests outermost() {
    return outer == null ? this : outer.outermost();
  }

  int total() {
    return count + (outer == null ? 0 : outer.total());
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
    if (outer != null && outer.total() > 0) {
      outer.withdrawAny();
    } else {
      withdraw();
    }
    return total();
  }

  boolean takeUndelivered() {
    boolean was = undelivered;
    undelivered = false;
    return was;
  }
}
