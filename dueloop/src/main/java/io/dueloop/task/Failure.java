package io.dueloop.task;

import org.jspecify.annotations.Nullable;

/** The exception of a {@link Cell}, and whether anybody has looked at it. */
final class Failure {
  final Throwable error;

  /** Null once it has been seen. */
  UnseenFailures.@Nullable Entry unseen;

  Failure(Throwable error) {
    this.error = error;
  }

  Throwable see() {
    if (unseen != null) {
      unseen.forget();
      unseen = null;
    }
    return error;
  }
}
