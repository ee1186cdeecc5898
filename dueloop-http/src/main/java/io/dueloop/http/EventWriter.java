package io.dueloop.http;

/** Produces the server-sent events of {@link Response#events}. */
@FunctionalInterface
public interface EventWriter {
  /**
   * Runs in the request's task, and may suspend. The stream ends when this returns. If it throws or
   * is cancelled, the client sees a failure and not an end.
   */
  void writeTo(EventOutput events) throws Exception;
}
