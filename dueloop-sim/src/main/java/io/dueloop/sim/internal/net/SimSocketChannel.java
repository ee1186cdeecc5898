package io.dueloop.sim.internal.net;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.AlreadyConnectedException;
import java.nio.channels.ConnectionPendingException;
import java.nio.channels.NoConnectionPendingException;
import java.nio.channels.NotYetConnectedException;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link TcpEndpoint}, behind the JDK's interface. */
final class SimSocketChannel extends SocketChannel implements SimChannel {
  private final SocketStack stack;
  private final SocketState state = new SocketState();

  /** The port that it took for itself. An accepted socket shares its listener's. */
  private @Nullable InetSocketAddress bound;

  private @Nullable TcpEndpoint endpoint;
  private @Nullable Socket view;
  private boolean connected;
  boolean inputShutDown;
  boolean outputShutDown;

  SimSocketChannel(SocketStack stack) {
    super(stack);
    this.stack = stack;
  }

  SimSocketChannel(SocketStack stack, TcpEndpoint accepted) {
    this(stack);
    attach(accepted);
    connected = true;
  }

  private void attach(TcpEndpoint own) {
    endpoint = own;
    state.local = own.local;
    own.attach(state);
  }

  @Override
  public SocketChannel bind(@Nullable SocketAddress at) throws IOException {
    bound = state.bind(this, stack, stack.tcpPorts, at);

    return this;
  }

  @Override
  public boolean connect(SocketAddress address) throws IOException {
    stack.check(this);
    if (endpoint != null) {
      throw connected ? new AlreadyConnectedException() : new ConnectionPendingException();
    }
    InetSocketAddress remote = SocketStack.inet(address);
    Node to = stack.nodeAt(remote);
    if (state.local == null) {
      bind(null);
    }
    InetSocketAddress from =
        new InetSocketAddress(
            stack.node.sourceFor(remote.getAddress()), requireNonNull(state.local).getPort());
    attach(TcpEndpoint.connect(stack, from, to, remote));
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
    } catch (ConnectException failed) {
      close();
      throw failed;
    }
    state.watchers.changed();
    return connected;
  }

  private TcpEndpoint connection() throws IOException {
    stack.check(this);
    if (!connected) {
      throw new NotYetConnectedException();
    }
    return requireNonNull(endpoint);
  }

  @Override
  public int read(ByteBuffer into) throws IOException {
    return connection().read(into);
  }

  /** It fills one buffer at most, as a read always may. */
  @Override
  public long read(ByteBuffer[] buffers, int offset, int length) throws IOException {
    return read(
        Stream.of(buffers)
            .skip(offset)
            .limit(length)
            .filter(ByteBuffer::hasRemaining)
            .findFirst()
            .orElse(ByteBuffer.allocate(0)));
  }

  @Override
  public int write(ByteBuffer data) throws IOException {
    return connection().write(data);
  }

  /** The buffers go as one write, so how a library happens to cut up its bytes changes no event. */
  @Override
  public long write(ByteBuffer[] buffers, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, buffers.length);
    List<ByteBuffer> parts = Arrays.asList(buffers).subList(offset, offset + length);
    long total = parts.stream().mapToLong(ByteBuffer::remaining).sum();
    ByteBuffer joined = ByteBuffer.allocate((int) Math.min(total, TcpEndpoint.WINDOW));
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
    connection().endInput();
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
    if (endpoint != null) {
      endpoint.close(state.options.get(StandardSocketOptions.SO_LINGER) == 0);
    }
    stack.tcpPorts.release(bound);
  }

  @Override
  public int readyOps() {
    if (endpoint == null || endpoint.isConnecting()) {
      return 0;
    }
    if (!connected) {
      return SelectionKey.OP_CONNECT;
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
  public @Nullable InetSocketAddress getRemoteAddress() {
    return endpoint == null ? null : endpoint.remote;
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
  public <T> SocketChannel setOption(SocketOption<T> option, T value) {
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
