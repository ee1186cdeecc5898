package io.dueloop.net;

import io.dueloop.internal.socket.ConnectionLimit;
import io.dueloop.task.Awaitable;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** Where a server's connections go. Only the owner of the server's loop may call it. */
interface ServerConnections {
  /** The limit against which these connections count. */
  ConnectionLimit limit();

  /** Takes over a socket that has just been accepted, and frees its place when it has ended. */
  void add(SocketChannel channel);

  /** There will be no more. */
  void complete();

  /** Cancels the handlers, and closes their connections. */
  void cancel();

  /** Whether the caller, a task of the server's loop, is a handler or in a handler's group. */
  boolean isCallerAHandler();

  /** Done once there will be no more, and the last has ended. */
  Awaitable<@Nullable Void> emptied();
}
