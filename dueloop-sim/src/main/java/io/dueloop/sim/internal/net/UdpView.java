package io.dueloop.sim.internal.net;

import io.dueloop.task.Action;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.DatagramSocketImpl;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.DatagramChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What {@code socket()} returns for a UDP channel. It does what {@link TcpViews} do. */
final class UdpView extends DatagramSocket {
  private final SimDatagramChannel channel;

  UdpView(SimDatagramChannel channel) {
    super(new OptionsOnly(channel.state().options));
    this.channel = channel;
  }

  @Override
  public DatagramChannel getChannel() {
    return channel;
  }

  @Override
  public @Nullable InetSocketAddress getLocalSocketAddress() {
    InetSocketAddress local = isClosed() ? null : channel.state().local;
    InetSocketAddress peer = channel.remote();
    return local == null || peer == null ? local : channel.stack.source(local, peer);
  }

  @Override
  public InetAddress getLocalAddress() {
    return SocketStack.orWildcard(getLocalSocketAddress()).getAddress();
  }

  @Override
  public int getLocalPort() {
    return isClosed() ? -1 : SocketStack.orWildcard(getLocalSocketAddress()).getPort();
  }

  @Override
  public @Nullable SocketAddress getRemoteSocketAddress() {
    return channel.remote();
  }

  @Override
  public @Nullable InetAddress getInetAddress() {
    InetSocketAddress remote = channel.remote();
    return remote == null ? null : remote.getAddress();
  }

  @Override
  public int getPort() {
    InetSocketAddress remote = channel.remote();
    return remote == null ? -1 : remote.getPort();
  }

  @Override
  public synchronized void bind(@Nullable SocketAddress at) throws SocketException {
    if (at != null && !(at instanceof InetSocketAddress)) {
      throw new UnsupportedAddressTypeException();
    }
    asSocket(() -> channel.bind(at));
  }

  private static void asSocket(Action<IOException> call) throws SocketException {
    try {
      TcpViews.asSocket(call);
    } catch (SocketException failed) {
      throw failed;
    } catch (IOException closed) {
      throw (SocketException) new SocketException("Socket is closed").initCause(closed);
    }
  }

  @Override
  public void connect(@Nullable SocketAddress to) throws SocketException {
    if (to == null) {
      throw new IllegalArgumentException("Address can't be null");
    }
    if (!isClosed()) {
      asSocket(() -> channel.disconnect().connect(to));
    }
  }

  @Override
  public void connect(InetAddress address, int port) {
    try {
      connect(address == null ? null : new InetSocketAddress(address, port));
    } catch (SocketException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void disconnect() {
    channel.disconnect();
  }

  @Override
  public void send(DatagramPacket packet) throws IOException {
    checkMayBlock();
    SocketAddress peer = channel.remote();
    SocketAddress target = packet.getAddress() == null ? peer : packet.getSocketAddress();
    if (target == null) {
      throw new IllegalArgumentException("Address not set");
    }
    if (peer != null && !peer.equals(target)) {
      throw new IllegalArgumentException("Connected and packet address differ");
    }
    channel.send(ByteBuffer.wrap(packet.getData(), packet.getOffset(), packet.getLength()), target);
  }

  @Override
  public void receive(DatagramPacket packet) throws IOException {
    checkMayBlock();
    Callers callers = channel.stack.callers();
    ByteBuffer into = ByteBuffer.wrap(packet.getData(), packet.getOffset(), callers.roomIn(packet));
    try {
      packet.setSocketAddress(channel.receive(into, channel.state().timeoutMillis));
    } catch (ClosedByInterruptException interrupted) {
      throw channel.isPlain() ? new SocketException("Closed by interrupt") : interrupted;
    } catch (ClosedChannelException closed) {
      throw (SocketException) new SocketException("Socket closed").initCause(closed);
    }
    callers.setReceived(packet, into.position() - packet.getOffset());
  }

  private void checkMayBlock() throws SocketException {
    channel.stack.checkViewsMayBlock();
    TcpViews.checkOpen(channel);
    ViewStreams.checkBlocking(channel);
  }

  @Override
  public void setSoTimeout(int millis) throws SocketException {
    TcpViews.checkOpen(channel);
    if (millis < 0) {
      throw new IllegalArgumentException("timeout < 0");
    }
    channel.state().timeoutMillis = millis;
  }

  @Override
  public int getSoTimeout() throws SocketException {
    TcpViews.checkOpen(channel);
    return channel.state().timeoutMillis;
  }

  @Override
  public <T> DatagramSocket setOption(SocketOption<T> option, T value) throws IOException {
    channel.setOption(option, value);
    return this;
  }

  @Override
  public <T> T getOption(SocketOption<T> option) throws IOException {
    return channel.getOption(option);
  }

  @Override
  public Set<SocketOption<?>> supportedOptions() {
    return channel.supportedOptions();
  }

  @Override
  public boolean isBound() {
    return channel.state().isBound();
  }

  @Override
  public boolean isConnected() {
    return channel.remote() != null;
  }

  @Override
  public boolean isClosed() {
    return !channel.isOpen();
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Whatever the view does not answer itself ends here, and so never in a real socket. */
  private static final class OptionsOnly extends DatagramSocketImpl {
    private final SocketOptions options;

    OptionsOnly(SocketOptions options) {
      this.options = options;
    }

    @Override
    public void setOption(int id, Object value) {
      options.setById(id, value);
    }

    @Override
    public Object getOption(int id) {
      return options.getById(id);
    }

    @Override
    protected void create() {}

    @Override
    protected void close() {}

    @Override
    protected void bind(int port, InetAddress address) {
      throw TcpViews.blocking();
    }

    @Override
    protected void send(DatagramPacket packet) {
      throw TcpViews.blocking();
    }

    @Override
    protected int peek(InetAddress sender) {
      throw TcpViews.blocking();
    }

    @Override
    protected int peekData(DatagramPacket packet) {
      throw TcpViews.blocking();
    }

    @Override
    protected void receive(DatagramPacket packet) {
      throw TcpViews.blocking();
    }

    @Deprecated
    @Override
    protected void setTTL(byte hops) {
      throw SimDatagramChannel.multicast();
    }

    @Deprecated
    @Override
    protected byte getTTL() {
      throw SimDatagramChannel.multicast();
    }

    @Override
    protected void setTimeToLive(int hops) {
      throw SimDatagramChannel.multicast();
    }

    @Override
    protected int getTimeToLive() {
      throw SimDatagramChannel.multicast();
    }

    @Override
    protected void join(InetAddress group) {
      throw SimDatagramChannel.multicast();
    }

    @Override
    protected void leave(InetAddress group) {
      throw SimDatagramChannel.multicast();
    }

    @Override
    protected void joinGroup(SocketAddress group, NetworkInterface on) {
      throw SimDatagramChannel.multicast();
    }

    @Override
    protected void leaveGroup(SocketAddress group, NetworkInterface on) {
      throw SimDatagramChannel.multicast();
    }
  }
}
