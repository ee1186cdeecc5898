package io.dueloop.sim.internal.net;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.channels.NotYetBoundException;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** A listener. The kernel accepts for it, up to its backlog, even while its process is paused. */
final class SimServerSocketChannel extends ServerSocketChannel implements SimChannel {
  private static final int DEFAULT_BACKLOG = 50;

  final SocketStack stack;
  private final SocketState state = new SocketState(SocketKind.LISTENER);
  private final Deque<SimSocketChannel> waiting = new ArrayDeque<>();
  private @Nullable ServerSocket view;
  private int backlog;

  SimServerSocketChannel(SocketStack stack) {
    super(stack);
    this.stack = stack;
    state.options.set(StandardSocketOptions.SO_REUSEADDR, true);
  }

  @Override
  public ServerSocketChannel bind(@Nullable SocketAddress at, int backlog) throws IOException {
    InetSocketAddress local = state.bind(this, stack, stack.tcpPorts, at);
    this.backlog = backlog < 1 ? DEFAULT_BACKLOG : backlog;
    stack.node.network.eventLog.add(
        stack.node.name(), "listens on", local.getHostString(), local.getPort());
    return this;
  }

  /** Linux holds one more than it is asked to. */
  boolean isFull() {
    return waiting.size() > backlog;
  }

  void add(TcpEndpoint connection) {
    waiting.add(new SimSocketChannel(stack, connection, state.options));
    state.watchers.changed();
  }

  @Override
  public @Nullable SocketChannel accept() throws IOException {
    return accept(0);
  }

  @Nullable SocketChannel accept(int timeoutMillis) throws IOException {
    stack.check(this);
    if (state.local == null) {
      throw new NotYetBoundException();
    }
    return stack.awaitIfBlocking(this, SelectionKey.OP_ACCEPT, timeoutMillis, "Accept")
        ? waiting.poll()
        : null;
  }

  @Override
  protected void implCloseSelectableChannel() {
    state.watchers.closeWhenUnwatched(
        () -> {
          stack.tcpPorts.release(state.local, this);
          waiting.forEach(SimSocketChannel::abort);
          waiting.clear();
        });
  }

  @Override
  public int readyOps() {
    if (!state.isBound()) {
      return ALL_OPS;
    }
    return waiting.isEmpty() ? 0 : SelectionKey.OP_ACCEPT;
  }

  @Override
  public SocketState state() {
    return state;
  }

  @Override
  public ServerSocket socket() {
    if (view == null) {
      view = new TcpViews.OfListener(this);
    }
    return view;
  }

  @Override
  public <T> ServerSocketChannel setOption(SocketOption<T> option, T value) throws IOException {
    changeOption(option, value);
    return this;
  }

  @Override
  public @Nullable InetSocketAddress getLocalAddress() throws IOException {
    return SimChannel.super.getLocalAddress();
  }

  @Override
  protected void implConfigureBlocking(boolean block) {}
}
