package io.dueloop.net;

import java.io.IOException;

/** Serves one accepted connection, in a task of its own. */
@FunctionalInterface
public interface ConnectionHandler {
  /**
   * The connection is closed when this returns. What it throws goes to the loop's exception
   * handler, except an {@link IOException} of the connection itself, which only debug mode logs.
   *
   * <p>If this throws or is cancelled in the middle of a reply, the peer gets only a second to make
   * progress with what was written.
   */
  void handle(Connection connection) throws Exception;
}
