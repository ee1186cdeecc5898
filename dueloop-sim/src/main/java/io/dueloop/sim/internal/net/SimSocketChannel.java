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
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A {@link TcpEndpoint}, behind the JDK's interface. */
final class SimSocketChannel extends SocketChannel implements SimChannel {
  private final SocketStack stack;
  private final SocketState state = new SocketState(SocketKind.STREAM);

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
    return false;
  }

  @Override
  public boolean finishConnect() throws IOException {
    stack.check(this);
    if (endpoint == null) {
      throw new NoConnectionPendingException();
    }
    try {
      connected = connected || endpoint.finishConnect();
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
    requireNonNull(into);
    stack.check(this);
    TcpEndpoint connection = connection();
    return inputShutDown ? -1 : connection.read(into);
  }

  @Override
  public long read(ByteBuffer[] buffers, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, buffers.length);
    List<ByteBuffer> parts = Arrays.asList(buffers).subList(offset, offset + length);
    ByteBuffer joined = roomFor(parts);
    int count =
        read(parts.stream().anyMatch(ByteBuffer::isReadOnly) ? joined.asReadOnlyBuffer() : joined);
    joined.flip();
    for (ByteBuffer part : parts) {
      int taken = Math.min(joined.remaining(), part.remaining());
      if (taken > 0) {
        part.put(joined.slice(joined.position(), taken));
        joined.position(joined.position() + taken);
      }
    }
    return count;
  }

  private static ByteBuffer roomFor(List<ByteBuffer> parts) {
    long total = parts.stream().mapToLong(ByteBuffer::remaining).sum();
    return ByteBuffer.allocate((int) Math.min(total, TcpEndpoint.WINDOW));
  }

  @Override
  public int write(ByteBuffer data) throws IOException {
    requireNonNull(data);
    stack.check(this);
    TcpEndpoint connection = connection();
    if (data.hasRemaining()) {
      return connection.write(data);
    }
    if (outputShutDown) {
      throw new AsynchronousCloseException();
    }
    return 0;
  }

  /** The buffers go as one write, so how a library happens to cut up its bytes changes no event. */
  @Override
  public long write(ByteBuffer[] buffers, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, buffers.length);
    List<ByteBuffer> parts = Arrays.asList(buffers).subList(offset, offset + length);
    ByteBuffer joined = roomFor(parts);
    for (ByteBuffer part : parts) {
      joined.put(part.slice(part.position(), Math.min(part.remaining(), joined.remaining())));
    }
    int written = write(joined.flip());
    int left = written;
    for (ByteBuffer part : parts) {
      int taken = Math.min(left, part.remaining());
      part.position(part.position() + taken);
      left -= taken;
    }
    return written;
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
