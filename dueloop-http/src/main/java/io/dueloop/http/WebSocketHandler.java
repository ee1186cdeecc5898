package io.dueloop.http;

/** A server's side of one WebSocket. */
@FunctionalInterface
public interface WebSocketHandler {
  /**
   * Runs in the request's task. The socket is closed when this ends: with 1000 if it returns, and
   * with 1011 if it throws. What it throws is reported, unless this socket threw it. A server that
   * shuts down closes the socket with 1001.
   *
   * <p>A handler that outlasts its socket is cancelled. If it only waits to send, that is after one
   * second. If it has called {@code receive}, has messages to receive or has seen {@code send}
   * throw, it has {@link HttpOptions#withStallTimeout} for each remaining message and for its
   * clean-up. With {@link HttpOptions#withCancelOnDisconnect} it is cancelled at once.
   */
  void run(WebSocket socket) throws Exception;
}
