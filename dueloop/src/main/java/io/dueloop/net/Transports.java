package io.dueloop.net;

import io.dueloop.EventLoop;
import io.dueloop.LoopGroup;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.util.Require;
import io.dueloop.task.Awaitable;
import java.io.IOException;
import java.net.SocketAddress;
import java.util.function.Supplier;

/**
 * Connections and servers for callbacks: asyncio's transports and protocols. They need no tasks,
 * and a plain one allocates nothing for a read. Only the loop's owner may call these methods, even
 * between runs, and none suspends. Addresses are treated as in {@link Net}.
 */
public final class Transports {
  private Transports() {}

  /**
   * Connects, and gives the connection to the protocol.
   *
   * @return the transport, or an {@link IOException}; cancelling it leaves nothing open
   */
  public static Awaitable<Transport> connect(
      EventLoop loop, SocketAddress address, NetOptions options, Protocol protocol) {
    Require.given(protocol, "protocol");
    return new Connector(loop, address, options, transport -> protocol).start();
  }

  /** Listens, and asks {@code protocols} for a protocol for each connection. */
  public static Server listen(
      EventLoop loop, SocketAddress at, NetOptions options, Supplier<? extends Protocol> protocols)
      throws IOException {
    Require.given(protocols, "protocols");
    Engine.of(loop).checkMaySchedule("listen");
    return new LoopServer(
        loop,
        at,
        options,
        new LoopConnections(loop, options, (accepted, transport) -> protocols.get()));
  }

  /**
   * Listens on {@code loop}, and gives the connections to the group's loops in turn. Each asks
   * {@code protocols} on its own thread, so that must be thread-safe. The server closes when its
   * loop or the group does.
   *
   * @throws java.util.concurrent.RejectedExecutionException if all the loops of the group are
   *     closed
   */
  public static Server listen(
      EventLoop loop,
      LoopGroup group,
      SocketAddress at,
      NetOptions options,
      Supplier<? extends Protocol> protocols)
      throws IOException {
    Require.given(protocols, "protocols");
    Engine.of(loop).checkMaySchedule("listen");
    return new LoopServer(
        loop,
        at,
        options,
        new GroupConnections(loop, group, options, (accepted, transport) -> protocols.get()));
  }
}
