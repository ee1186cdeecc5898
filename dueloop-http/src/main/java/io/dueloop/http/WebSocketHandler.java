package io.dueloop.http;

/** A server's side of one WebSocket. */
@FunctionalInterface
public interface WebSocketHandler {
  /**
   * Runs in a task. The socket is closed when this ends: with 1000 if it returns, and 1011 if it
   * throws.
   */
  void run(WebSocket socket) throws Exception;
}
