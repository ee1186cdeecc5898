package io.dueloop.sim.internal.net;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.nio.channels.AlreadyBoundException;
import java.nio.channels.NotYetBoundException;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A listener. The kernel accepts for it, up to its backlog, even while its process is paused. */
final class SimServerSocketChannel extends ServerSocketChannel implements Watchers.Watched {
  private static final int DEFAULT_BACKLOG = 50;

  private final SocketStack stack;
  private final SocketOptions options = new SocketOptions();
  private final Watchers watchers = new Watchers();
  private final Deque<TcpEndpoint> waiting = new ArrayDeque<>();
  private @Nullable InetSocketAddress local;
  private @Nullable ServerSocket view;
  private int backlog;

  SimServerSocketChannel(SocketStack stack) {
    super(stack);
    this.stack = stack;
  }

  @Override
  public ServerSocketChannel bind(@Nullable SocketAddress at, int backlog) throws IOException {
    stack.checkAlive(this);
    if (local != null) {
      throw new AlreadyBoundException();
    }
    local = stack.tcpPorts.bind(at, this);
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
    watchers.changed();
  }

  @Override
  public @Nullable SocketChannel accept() throws IOException {
    stack.check(this);
    if (local == null) {
      throw new NotYetBoundException();
    }
    TcpEndpoint first = waiting.poll();
    return first == null ? null : new SimSocketChannel(stack, first);
  }

  @Override
  protected void implCloseSelectableChannel() {
    stack.tcpPorts.release(local);
    waiting.forEach(connection -> connection.close(true));
    waiting.clear();
  }

  @Override
  public int readyOps() {
    return waiting.isEmpty() ? 0 : SelectionKey.OP_ACCEPT;
  }

  @Override
  public Watchers watchers() {
    return watchers;
  }

  @Override
  public ServerSocket socket() {
    if (view == null) {
      view = new TcpViews.OfListener(this, options);
    }
    return view;
  }

  @Override
  public <T> ServerSocketChannel setOption(SocketOption<T> option, T value) {
    options.set(option, value);
    return this;
  }

  @Override
  public <T> T getOption(SocketOption<T> option) {
    return options.get(option);
  }

  @Override
  public Set<SocketOption<?>> supportedOptions() {
    return SocketOptions.SUPPORTED;
  }

  @Override
  public @Nullable InetSocketAddress getLocalAddress() {
    return local;
  }

  @Override
  protected void implConfigureBlocking(boolean block) {}
}
