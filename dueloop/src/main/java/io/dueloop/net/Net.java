package io.dueloop.net;

import static java.util.Objects.requireNonNull;

import io.dueloop.EventLoop;
import io.dueloop.LoopGroup;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.socket.Sockets;
import io.dueloop.internal.util.Require;
import io.dueloop.internal.wait.Awaits;
import io.dueloop.task.Awaitable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import javax.net.ssl.SSLContext;

/**
 * Connections and servers for tasks: asyncio's streams.
 *
 * <pre>{@code
 * Async.run(() -> {
 *   Net.listen(new InetSocketAddress("127.0.0.1", 8888), connection -> {
 *     for (String line; (line = connection.readLine()) != null; ) {
 *       connection.write(line + "\n");
 *     }
 *   }).serveForever();
 * });
 * }</pre>
 *
 * <p>An address is an {@link InetSocketAddress} or a {@link UnixDomainSocketAddress}. Connecting
 * suspends the calling task; if that is cancelled, nothing stays open.
 *
 * <p>Binding, connecting to and closing a Unix-domain socket touch its file on the loop, so keep
 * that on a local file system. On macOS, a Unix-domain listener with a full backlog refuses
 * connections just as a dead one does. Connecting then fails at once, and {@code listen} on its
 * path replaces it.
 */
public final class Net {
  private Net() {}

  /** Connects over TCP. The name is resolved off the loop, and its addresses race (RFC 8305). */
  public static Connection connect(String host, int port) throws IOException {
    return connect(host, port, NetOptions.defaults());
  }

  /** As {@link #connect(String, int)}, with options. */
  public static Connection connect(String host, int port, NetOptions options) throws IOException {
    return connect(InetSocketAddress.createUnresolved(Require.given(host, "host"), port), options);
  }

  /** Connects to an address. An unresolved one is treated as in {@link #connect(String, int)}. */
  public static Connection connect(SocketAddress address) throws IOException {
    return connect(address, NetOptions.defaults());
  }

  /** As {@link #connect(SocketAddress)}, with options. */
  public static Connection connect(SocketAddress address, NetOptions options) throws IOException {
    return establish(address, options, Connector::start);
  }

  private interface Start {
    Awaitable<Transport> on(Connector connector) throws IOException;
  }

  private static Connection establish(SocketAddress peer, NetOptions options, Start start)
      throws IOException {
    Awaits.requireTask();
    Connector connector =
        new Connector(
            EventLoop.current(),
            peer,
            options,
            transport -> new StreamProtocol(transport, stream -> {}));
    try {
      Awaitable<Transport> connected = start.on(connector);
      Awaits.awaitUnchecked(connected);
      return new StreamConnection(requireNonNull(((SocketTransport) connected.resultNow()).stream));
    } catch (Throwable e) {
      connector.abandon();
      throw e;
    }
  }

  /**
   * Makes a connection of a channel that was connected or accepted elsewhere, and makes the channel
   * non-blocking. Only a task may call it, and it may suspend. The channel is the connection's from
   * this call on: nobody else may use it, and it is closed if this throws or is cancelled.
   *
   * @throws IllegalArgumentException if the channel is closed or not connected
   */
  public static Connection adopt(SocketChannel connected) throws IOException {
    return adopt(connected, NetOptions.defaults());
  }

  /**
   * As {@link #adopt(SocketChannel)}, with options. Their TLS may be a client's or a server's, and
   * this suspends for the handshake. A client checks the name in the channel's remote address,
   * unless {@link Tls#withPeerName} gives another.
   */
  public static Connection adopt(SocketChannel connected, NetOptions options) throws IOException {
    Require.given(connected, "channel");
    try {
      Awaits.requireTask();
      Engine.of(EventLoop.current()).refuseRealSocket(connected);
      if (!connected.isConnected()) {
        throw new IllegalArgumentException(
            connected.isOpen()
                ? "The channel is not connected. Call connect and finishConnect on it first, or use Net.connect."
                : "The channel is closed. Pass one that is open and connected.");
      }
      return establish(
          connected.getRemoteAddress(), options, connector -> connector.adopt(connected));
    } catch (Throwable e) {
      Sockets.close(connected);
      throw e;
    }
  }

  /** Connects with TLS, and checks that the server's certificate is for {@code host}. */
  public static Connection connectTls(String host, int port, SSLContext tls) throws IOException {
    return connect(host, port, NetOptions.defaults().withTls(Tls.client(tls)));
  }

  /**
   * Listens on the loop that runs this code, and runs the handler in a new task for each
   * connection. It does not suspend. A Unix-domain socket's file is deleted when the server closes,
   * unless another has taken its path, and replaced if a dead process left it.
   */
  public static Server listen(SocketAddress at, ConnectionHandler handler) throws IOException {
    return listen(at, NetOptions.defaults(), handler);
  }

  /** As {@link #listen(SocketAddress, ConnectionHandler)}, with options. */
  public static Server listen(SocketAddress at, NetOptions options, ConnectionHandler handler)
      throws IOException {
    EventLoop loop = EventLoop.current();
    return new LoopServer(loop, at, options, new LoopConnections(loop, options, serving(handler)));
  }

  /**
   * As {@link #listen(SocketAddress, NetOptions, ConnectionHandler)}, on a channel that was bound
   * elsewhere, such as {@link System#inheritedChannel}. It keeps its backlog, and a Unix-domain
   * socket's file is not deleted. The channel is the server's from this call on: nobody else may
   * use it, and it is closed if this throws.
   *
   * @throws IllegalArgumentException if the channel is closed or not bound
   */
  public static Server listen(
      ServerSocketChannel bound, NetOptions options, ConnectionHandler handler) throws IOException {
    Require.given(bound, "channel");
    try {
      EventLoop loop = EventLoop.current();
      return new LoopServer(
          loop, bound, options, new LoopConnections(loop, options, serving(handler)));
    } catch (Throwable e) {
      Sockets.close(bound);
      throw e;
    }
  }

  /**
   * As {@link #listen(SocketAddress, NetOptions, ConnectionHandler)}, but gives the connections to
   * the group's loops in turn. So handlers run on several threads at once, and what they share must
   * be thread-safe. The server itself belongs to the loop that runs this code, and closes when that
   * loop or the group does.
   *
   * <p>A loop that has stopped or closed is passed over. The connections that a stopped loop is
   * serving go on if it runs again. Closing the server closes them, and does not wait for that
   * loop.
   *
   * @throws java.util.concurrent.RejectedExecutionException if all the loops of the group are
   *     closed
   */
  public static Server listen(
      LoopGroup group, SocketAddress at, NetOptions options, ConnectionHandler handler)
      throws IOException {
    EventLoop loop = EventLoop.current();
    return new LoopServer(
        loop, at, options, new GroupConnections(loop, group, options, serving(handler)));
  }

  /** As {@link #listen(ServerSocketChannel, NetOptions, ConnectionHandler)}, with the defaults. */
  public static Server listen(ServerSocketChannel bound, ConnectionHandler handler)
      throws IOException {
    return listen(bound, NetOptions.defaults(), handler);
  }

  /**
   * As {@link #listen(LoopGroup, SocketAddress, NetOptions, ConnectionHandler)}, with the defaults.
   */
  public static Server listen(LoopGroup group, SocketAddress at, ConnectionHandler handler)
      throws IOException {
    return listen(group, at, NetOptions.defaults(), handler);
  }

  private static LoopConnections.Protocols serving(ConnectionHandler handler) {
    return new LoopConnections.Serving(Require.given(handler, "handler"));
  }
}
