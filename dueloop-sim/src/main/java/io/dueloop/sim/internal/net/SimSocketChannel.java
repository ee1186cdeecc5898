package io.dueloop.sim.internal.net;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.AlreadyConnectedException;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ConnectionPendingException;
import java.nio.channels.NoConnectionPendingException;
import java.nio.channels.NotYetConnectedException;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** A {@link TcpEndpoint}, behind the JDK's interface. */
final class SimSocketChannel extends SocketChannel implements SimChannel {
  final SocketStack stack;
  private final SocketState state = new SocketState(SocketKind.STREAM);
  private final Writes writes;

  /** The port that it took for itself. An accepted socket shares its listener's. */
  private @Nullable InetSocketAddress bound;

  private @Nullable InetSocketAddress peer;
  private @Nullable TcpEndpoint endpoint;
  private @Nullable Socket view;
  private boolean connected;

  /** Whether it named its port. One that the kernel chose goes back when the connection ends. */
  private boolean choseItsPort;

  boolean inputShutDown;
  boolean outputShutDown;

  SimSocketChannel(SocketStack stack) {
    super(stack);
    this.stack = stack;
    writes = new Writes(stack, this, this::writeSome);
  }

  /** A connection that a listener has taken, whose options it inherits. */
  SimSocketChannel(SocketStack stack, TcpEndpoint accepted, SocketOptions inherited) {
    this(stack);
    SocketKind.LISTENER.options.forEach(option -> state.options.set(option, inherited.get(option)));
    attach(accepted);
    state.local = accepted.local;
    peer = accepted.remote;
    connected = true;
  }

  private void attach(TcpEndpoint own) {
    endpoint = own;
    own.attach(state);
    stack.node.connections.add(own);
  }

  @Override
  public SocketChannel bind(@Nullable SocketAddress at) throws IOException {
    if (isConnectionPending()) {
      throw new ConnectionPendingException();
    }
    bound = state.bind(this, stack, stack.tcpPorts, at);
    choseItsPort = at != null && SocketStack.inet(at).getPort() != 0;
    return this;
  }

  @Override
  public boolean holdsPort() {
    return endpoint == null || choseItsPort;
  }

  @Override
  public boolean connect(SocketAddress address) throws IOException {
    return connect(address, 0);
  }

  boolean connect(SocketAddress address, int timeoutMillis) throws IOException {
    InetSocketAddress remote = SocketStack.remote(address);
    stack.check(this);
    if (endpoint != null) {
      throw connected ? new AlreadyConnectedException() : new ConnectionPendingException();
    }
    peer = remote;
    try {
      Link link = stack.linkTo(remote);
      if (bound == null) {
        bound = stack.tcpPorts.bind(null, this);
      }
      InetSocketAddress from = stack.source(bound, remote);
      if (choseItsPort
          && stack
              .node
              .connections
              .on(from.getPort())
              .anyMatch(
                  other ->
                      other.local.equals(from)
                          && other.remote.equals(remote)
                          && !other.isClosed())) {
        throw new BindException("Cannot assign requested address");
      }
      attach(TcpEndpoint.connect(stack, from, link, remote));
    } catch (IOException failed) {
      close();
      throw failed;
    }
    return isBlocking() && finishConnect(timeoutMillis);
  }

  @Override
  public boolean finishConnect() throws IOException {
    return finishConnect(0);
  }

  private boolean finishConnect(int timeoutMillis) throws IOException {
    stack.check(this);
    if (endpoint == null) {
      throw new NoConnectionPendingException();
    }
    try {
      if (!connected) {
        if (!stack.awaitIfBlocking(this, SelectionKey.OP_CONNECT, timeoutMillis, "Connect")) {
          return false;
        }
        connected = endpoint.finishConnect();
      }
    } catch (IOException failed) {
      close();
      throw failed;
    }
    if (connected) {
      state.local = endpoint.local;
    }
    state.watchers.changed();
    return connected;
  }

  private TcpEndpoint connection() throws IOException {
    stack.checkAlive(this);
    if (!connected) {
      throw new NotYetConnectedException();
    }
    return requireNonNull(endpoint);
  }

  @Override
  public int read(ByteBuffer into) throws IOException {
    return read(into, 0);
  }

  int read(ByteBuffer into, int timeoutMillis) throws IOException {
    requireNonNull(into);
    stack.check(this);
    TcpEndpoint connection = connection();
    if (into.hasRemaining()
        && !into.isReadOnly()
        && !stack.awaitIfBlocking(this, SelectionKey.OP_READ, timeoutMillis, "Read")) {
      return 0;
    }
    return inputShutDown ? -1 : connection.read(into);
  }

  int available() throws IOException {
    TcpEndpoint connection = connection();
    return inputShutDown ? 0 : stack.counted(connection.available());
  }

  @Override
  public long read(ByteBuffer[] buffers, int offset, int length) throws IOException {
    return Vectors.scatter(this, buffers, offset, length);
  }

  @Override
  public int write(ByteBuffer data) throws IOException {
    requireNonNull(data);
    stack.check(this);
    return writes.write(data, isBlocking());
  }

  private int writeSome(ByteBuffer data) throws IOException {
    TcpEndpoint connection = connection();
    if (data.hasRemaining()) {
      return connection.write(data);
    }
    if (outputShutDown) {
      throw new AsynchronousCloseException();
    }
    return 0;
  }

  @Override
  public long write(ByteBuffer[] buffers, int offset, int length) throws IOException {
    return Vectors.gather(this, isBlocking(), buffers, offset, length);
  }

  @Override
  public SocketChannel shutdownInput() throws IOException {
    connection().shutdownInput();
    inputShutDown = true;
    return this;
  }

  @Override
  public SocketChannel shutdownOutput() throws IOException {
    connection().shutdownOutput();
    outputShutDown = true;
    return this;
  }

  @Override
  protected void implCloseSelectableChannel() {
    boolean abort = state.options.get(StandardSocketOptions.SO_LINGER) == 0;
    if (connected && !abort && isRegistered()) {
      requireNonNull(endpoint).shutdownOutput(); // The JDK does so, since the close has to wait.
    }
    state.watchers.closeWhenUnwatched(
        () -> {
          if (endpoint != null) {
            endpoint.close(abort);
          }
          stack.tcpPorts.release(bound, this);
        });
  }

  /** Its listener has closed before anyone accepted it. */
  void abort() {
    requireNonNull(endpoint).close(true);
  }

  @Override
  public int readyOps() {
    if (endpoint == null || endpoint.isOver()) {
      return ALL_OPS;
    }
    if (!connected) {
      return endpoint.isConnecting() ? 0 : SelectionKey.OP_CONNECT;
    }
    return (endpoint.isReadable() ? SelectionKey.OP_READ : 0)
        | (endpoint.isWritable() ? SelectionKey.OP_WRITE : 0);
  }

  @Override
  public SocketState state() {
    return state;
  }

  @Override
  public boolean isConnected() {
    return connected && isOpen();
  }

  @Override
  public boolean isConnectionPending() {
    return endpoint != null && !connected && isOpen();
  }

  @Override
  public @Nullable InetSocketAddress getRemoteAddress() throws IOException {
    checkOpen();
    return remote();
  }

  @Nullable InetSocketAddress remote() {
    return peer;
  }

  @Override
  public Socket socket() {
    if (view == null) {
      try {
        view = new TcpViews.OfConnection(this);
      } catch (SocketException e) {
        throw new UncheckedIOException(e);
      }
    }
    return view;
  }

  @Override
  public <T> SocketChannel setOption(SocketOption<T> option, T value) throws IOException {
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
