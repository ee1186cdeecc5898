package io.dueloop.sim.internal.net;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.AlreadyBoundException;
import java.nio.channels.SelectableChannel;
import org.jspecify.annotations.Nullable;

/**
 * What every kind of simulated channel has, and shares with the view that its {@code socket()}
 * returns.
 */
final class SocketState {
  final SocketKind kind;
  final SocketOptions options = new SocketOptions();
  final Watchers watchers = new Watchers();

  /** Null until it is bound. */
  @Nullable InetSocketAddress local;

  /** How long the blocking calls of its view wait. Zero means for ever. */
  int timeoutMillis;

  /** See {@link Selectable#isPlain}. */
  boolean isPlain;

  SocketState(SocketKind kind) {
    this.kind = kind;
  }

  /** Takes a port for the channel, and returns the address as bound. Null means any. */
  <C extends SelectableChannel & SimChannel> InetSocketAddress bind(
      C channel, SocketStack stack, PortTable<? super C> ports, @Nullable SocketAddress at)
      throws IOException {
    stack.checkAlive(channel);
    if (local != null) {
      throw new AlreadyBoundException();
    }
    local = ports.bind(at, channel);
    return local;
  }

  boolean isBound() {
    return local != null;
  }

  /** As a TCP socket tells it: -1 until it is bound. */
  int localPort() {
    return local == null ? -1 : local.getPort();
  }
}
