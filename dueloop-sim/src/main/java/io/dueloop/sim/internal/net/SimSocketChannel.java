package io.dueloop.sim.internal.net;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.World;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.AlreadyBoundException;
import java.nio.channels.AlreadyConnectedException;
import java.nio.channels.ConnectionPendingException;
import java.nio.channels.NoConnectionPendingException;
import java.nio.channels.NotYetConnectedException;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link TcpEndpoint}, behind the JDK's interface. */
final class SimSocketChannel extends SocketChannel implements Watchers.Watched {
  private final SocketStack stack;
  private final SocketOptions options = new SocketOptions();
  private final Watchers watchers = new Watchers();
  private @Nullable InetSocketAddress local;

  /** The port that it took for itself. An accepted socket shares its listener's. */
  private @Nullable InetSocketAddress bound;

  private @Nullable TcpEndpoint endpoint;
  private boolean connected;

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
    local = own.local;
    own.watchers = watchers;
  }

  @Override
  public SocketChannel bind(@Nullable SocketAddress at) throws IOException {
    stack.checkAlive(this);
    if (local != null) {
      throw new AlreadyBoundException();
    }
    bound = stack.tcpPorts.bind(at, this);
    local = bound;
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
    if (local == null) {
      bind(null);
    }
    InetSocketAddress from =
        new InetSocketAddress(
            stack.node.sourceFor(remote.getAddress()), requireNonNull(local).getPort());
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
    watchers.changed();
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

  @Override
  public long write(ByteBuffer[] buffers, int offset, int length) throws IOException {
    long total = 0;
    for (int i = offset;
        i < offset + length && (i == offset || !buffers[i - 1].hasRemaining());
        i++) {
      total += write(buffers[i]);
    }
    return total;
  }

  @Override
  public SocketChannel shutdownInput() throws IOException {
    connection().endInput();
    return this;
  }

  @Override
  public SocketChannel shutdownOutput() throws IOException {
    connection().shutdownOutput();
    return this;
  }

  @Override
  protected void implCloseSelectableChannel() {
    if (endpoint != null) {
      endpoint.close(options.get(StandardSocketOptions.SO_LINGER) == 0);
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
  public Watchers watchers() {
    return watchers;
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
  public @Nullable SocketAddress getRemoteAddress() {
    return endpoint == null ? null : endpoint.remote;
  }

  @Override
  public Socket socket() {
    throw World.refusal("A java.net.Socket", "Use the channel itself.");
  }

  @Override
  public <T> SocketChannel setOption(SocketOption<T> option, T value) {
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
  public @Nullable SocketAddress getLocalAddress() {
    return local;
  }

  @Override
  protected void implConfigureBlocking(boolean block) {}
}
