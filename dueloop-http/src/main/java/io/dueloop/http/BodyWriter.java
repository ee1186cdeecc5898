package io.dueloop.http;

import io.dueloop.net.AsyncOutput;

/** Produces a body while it is being sent. */
@FunctionalInterface
public interface BodyWriter {
  /**
   * Runs in a task. Writes suspend while the peer is slow, and need no flush. The body ends when
   * this returns. If it throws or is cancelled, the receiver sees a failure and not an end.
   */
  void writeTo(AsyncOutput out) throws Exception;
}
