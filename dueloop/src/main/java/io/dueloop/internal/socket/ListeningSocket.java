package io.dueloop.internal.socket;

import io.dueloop.EventLoop;
import io.dueloop.internal.loop.Engine;
import java.io.IOException;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.spi.SelectorProvider;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A bound, non-blocking server socket, and the file that binding it has made, if any. */
public final class ListeningSocket {
  final ServerSocketChannel channel;
  final SocketAddress address;
  private final EventLoop loop;
  private @Nullable SocketFile file;

  private ListeningSocket(EventLoop loop, ServerSocketChannel channel) throws IOException {
    this.loop = loop;
    this.channel = channel;
    address = channel.getLocalAddress();
  }

  public static ListeningSocket bind(
      EventLoop loop, SocketAddress at, int backlog, Map<SocketOption<?>, Object> options)
      throws IOException {
    Engine.of(loop).checkMaySchedule("listen");
    UnixDomainSocketAddress unix =
        Sockets.resolved(at) instanceof UnixDomainSocketAddress path ? path : null;
    SelectorProvider provider = Engine.of(loop).provider();
    ServerSocketChannel channel =
        unix != null
            ? provider.openServerSocketChannel(StandardProtocolFamily.UNIX)
            : provider.openServerSocketChannel();
    try {
      if (unix != null) {
        SocketFile.deleteIfStale(unix);
      }
      Sockets.prepare(
          channel, options, () -> Ports.of(loop).bind(at, () -> channel.bind(at, backlog)));
      ListeningSocket socket = new ListeningSocket(loop, channel);
      socket.file = unix != null ? new SocketFile(unix.getPath()) : null;
      return socket;
    } catch (Throwable e) {
      Sockets.close(channel);
      throw e;
    }
  }

  /** Takes over a socket that somebody else has bound, and whose file therefore stays theirs. */
  public static ListeningSocket adopt(
      EventLoop loop, ServerSocketChannel bound, Map<SocketOption<?>, Object> options)
      throws IOException {
    Engine.of(loop).checkMaySchedule("listen");
    Engine.of(loop).refuseRealSocket(bound);
    if (!bound.isOpen()) {
      throw new IllegalArgumentException("The channel is closed. Pass one that is open and bound.");
    }
    if (bound.getLocalAddress() == null) {
      throw new IllegalArgumentException(
          "The channel is not bound. Call bind on it first, or pass listen an address.");
    }
    Sockets.prepare(bound, options, () -> {});
    return new ListeningSocket(loop, bound);
  }

  /** Call it once, after its reader has been cancelled. */
  void close() {
    try {
      if (file != null) {
        file.deleteUnlessReplaced();
      }
    } catch (IOException e) {
      Engine.of(loop).report("Could not delete the socket " + address, e, null);
    } finally {
      Ports.of(loop).close(channel);
    }
  }
}
