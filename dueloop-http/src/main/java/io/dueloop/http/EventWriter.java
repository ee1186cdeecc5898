package io.dueloop.http;

/** Produces the server-sent events of {@link Response#events}. */
@FunctionalInterface
public interface EventWriter {
  /** Runs in the request's task. The stream ends when this returns. */
  void writeTo(EventOutput events) throws Exception;
}
