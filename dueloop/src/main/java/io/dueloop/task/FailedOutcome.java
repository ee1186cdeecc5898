package io.dueloop.task;

import org.jspecify.annotations.Nullable;

/** The exception of a {@link FutureState}, and whether anybody has looked at it. */
final class FailedOutcome {
  final Throwable error;

  /** Null once it has been seen. */
  UnseenFailures.@Nullable Entry unseen;

  FailedOutcome(Throwable error) {
    this.error = error;
  }

  /** As {@link #markSeen}, from any thread. */
  void markSeenThreadsafe() {
    UnseenFailures.Entry entry = unseen;
    if (entry != null) {
      entry.seenElsewhere = true;
    }
  }

  Throwable markSeen() {
    if (unseen != null) {
      unseen.forget();
      unseen = null;
    }
    return error;
  }
}
