package io.dueloop.sim.internal.net;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.SocketAddress;
import java.net.SocketOption;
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

  private final SocketStack stack;
  private final SocketState state = new SocketState();
  private final Deque<TcpEndpoint> waiting = new ArrayDeque<>();
  private @Nullable ServerSocket view;
  private int backlog;

  SimServerSocketChannel(SocketStack stack) {
    super(stack);
    this.stack = stack;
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
    waiting.add(connection);
    state.watchers.changed();
  }

  @Override
  public @Nullable SocketChannel accept() throws IOException {
    stack.check(this);
    if (state.local == null) {
      throw new NotYetBoundException();
    }
    TcpEndpoint first = waiting.poll();
    return first == null ? null : new SimSocketChannel(stack, first);
  }

  @Override
  protected void implCloseSelectableChannel() {
    stack.tcpPorts.release(state.local);
    waiting.forEach(connection -> connection.close(true));
    waiting.clear();
  }

  @Override
  public int readyOps() {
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
  public <T> ServerSocketChannel setOption(SocketOption<T> option, T value) {
    state.options.set(option, value);
    return this;
  }

  @Override
  public @Nullable InetSocketAddress getLocalAddress() {
    return state.local;
  }

  @Override
  protected void implConfigureBlocking(boolean block) {}
}
