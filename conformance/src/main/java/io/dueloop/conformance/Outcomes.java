package io.dueloop.conformance;

import org.jspecify.annotations.Nullable;

/** Writes outcomes as traces do. */
final class Outcomes {
  private Outcomes() {}

  static String show(@Nullable Object outcome) {
    if (outcome instanceof Raised raised) {
      return "error:" + raised.getMessage();
    }
    return outcome == null ? "ok" : outcome.toString();
  }
}
