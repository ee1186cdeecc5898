package io.dueloop.http;

/**
 * Turns a request into its response. A server's code, a {@link Router} and an {@link
 * AsyncHttpClient} are all handlers, so middleware is a function from one handler to another, and a
 * test needs no socket.
 */
@FunctionalInterface
public interface Handler {
  /**
   * Runs in a task, and may suspend. A server answers an {@link HttpException} with its status, and
   * any other exception with 500. It cancels the task when it closes or its grace ends, and when
   * the client leaves only under {@link HttpOptions#withCancelOnDisconnect}.
   */
  Response handle(Request request) throws Exception;
}
