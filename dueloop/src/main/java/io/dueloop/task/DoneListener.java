package io.dueloop.task;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.Job;
import org.jspecify.annotations.Nullable;

/**
 * A job that waits in one {@link FutureState}'s line. The line is a ring, so leaving it is O(1).
 */
abstract class DoneListener implements Job {
  /** Both are null while it is in no line. */
  @Nullable DoneListener previous;

  @Nullable DoneListener next;

  /** A listener of Dueloop's own. */
  static DoneListener of(Runnable action) {
    return new DoneListener() {
      @Override
      public void run() {
        action.run();
      }
    };
  }

  final DoneListener link(DoneListener before, DoneListener after) {
    previous = before;
    next = after;
    before.next = this;
    after.previous = this;
    return this;
  }

  final void unlink() {
    requireNonNull(previous).next = next;
    requireNonNull(next).previous = previous;
    previous = null;
    next = null;
  }
}
