package io.dueloop.sim.internal.net;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.loop.World;
import io.dueloop.task.Action;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketImpl;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.net.UnknownHostException;
import java.nio.channels.AlreadyBoundException;
import java.nio.channels.AlreadyConnectedException;
import java.nio.channels.NotYetConnectedException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnresolvedAddressException;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What {@code socket()} returns for a TCP channel. A view gives the channel's addresses, state and
 * options, which is how Netty reads them. Its blocking calls need the agent.
 */
final class TcpViews {
  private TcpViews() {}

  static final class OfConnection extends Socket {
    private final SimSocketChannel channel;

    OfConnection(SimSocketChannel channel) throws SocketException {
      super(new OptionsOnly(channel.state()));
      this.channel = channel;
    }

    @Override
    public SocketChannel getChannel() {
      return channel;
    }

    @Override
    public @Nullable InetSocketAddress getLocalSocketAddress() {
      return channel.state().local;
    }

    @Override
    public InetAddress getLocalAddress() {
      return SocketStack.orWildcard(isClosed() ? null : getLocalSocketAddress()).getAddress();
    }

    @Override
    public int getLocalPort() {
      return channel.state().localPort();
    }

    @Override
    public @Nullable InetSocketAddress getRemoteSocketAddress() {
      return channel.remote();
    }

    @Override
    public @Nullable InetAddress getInetAddress() {
      InetSocketAddress remote = getRemoteSocketAddress();
      return remote == null ? null : remote.getAddress();
    }

    @Override
    public int getPort() {
      return SocketStack.orWildcard(getRemoteSocketAddress()).getPort();
    }

    @Override
    public boolean isBound() {
      return channel.state().isBound();
    }

    @Override
    public boolean isConnected() {
      return channel.isConnected();
    }

    @Override
    public boolean isClosed() {
      return !channel.isOpen();
    }

    @Override
    public boolean isInputShutdown() {
      return channel.inputShutDown;
    }

    @Override
    public boolean isOutputShutdown() {
      return channel.outputShutDown;
    }

    @Override
    public void bind(@Nullable SocketAddress at) throws IOException {
      asSocket(() -> channel.bind(at));
    }

    @Override
    public void connect(SocketAddress to, int timeoutMillis) throws IOException {
      channel.stack.checkViewsMayBlock();
      if (to == null || timeoutMillis < 0) {
        throw new IllegalArgumentException("The address is null, or the timeout is negative.");
      }
      checkOpen(channel);
      ViewStreams.checkBlocking(channel);
      if (to instanceof InetSocketAddress inet && inet.isUnresolved()) {
        close();
        throw new UnknownHostException(inet.getHostString());
      }
      asSocket(() -> channel.connect(to, timeoutMillis));
    }

    @Override
    public InputStream getInputStream() throws IOException {
      checkStream(isInputShutdown(), "input");
      return new ViewStreams.In(channel);
    }

    @Override
    public OutputStream getOutputStream() throws IOException {
      checkStream(isOutputShutdown(), "output");
      return new ViewStreams.Out(channel);
    }

    private void checkStream(boolean isShutDown, String which) throws SocketException {
      channel.stack.checkViewsMayBlock();
      checkOpen(channel);
      if (!isConnected()) {
        throw new SocketException("Socket is not connected");
      }
      if (isShutDown) {
        throw new SocketException("Socket " + which + " is shutdown");
      }
    }

    @Override
    public void shutdownInput() throws IOException {
      asSocket(() -> channel.shutdownInput());
    }

    @Override
    public void shutdownOutput() throws IOException {
      asSocket(() -> channel.shutdownOutput());
    }

    @Override
    public <T> Socket setOption(SocketOption<T> option, T value) throws IOException {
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
    public void setSoLinger(boolean on, int seconds) throws SocketException {
      super.setSoLinger(on && seconds >= 0, seconds);
    }

    @Override
    public void setTrafficClass(int value) throws SocketException {
      checkOpen(channel);
      super.setTrafficClass((int) SocketKind.STREAM.effective(StandardSocketOptions.IP_TOS, value));
    }

    @Override
    public synchronized void close() throws IOException {
      channel.close();
    }
  }

  static final class OfListener extends ServerSocket {
    private final SimServerSocketChannel channel;

    OfListener(SimServerSocketChannel channel) {
      super(new OptionsOnly(channel.state()));
      this.channel = channel;
    }

    @Override
    public ServerSocketChannel getChannel() {
      return channel;
    }

    @Override
    public @Nullable InetSocketAddress getLocalSocketAddress() {
      return channel.state().local;
    }

    @Override
    public @Nullable InetAddress getInetAddress() {
      InetSocketAddress local = getLocalSocketAddress();
      return local == null ? null : local.getAddress();
    }

    @Override
    public int getLocalPort() {
      return channel.state().localPort();
    }

    @Override
    public boolean isBound() {
      return channel.state().isBound();
    }

    @Override
    public boolean isClosed() {
      return !channel.isOpen();
    }

    @Override
    public void bind(@Nullable SocketAddress at, int backlog) throws IOException {
      asSocket(() -> channel.bind(at, backlog));
    }

    @Override
    public <T> ServerSocket setOption(SocketOption<T> option, T value) throws IOException {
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
    public Socket accept() throws IOException {
      channel.stack.checkViewsMayBlock();
      checkOpen(channel);
      if (!isBound()) {
        throw new SocketException("Socket is not bound yet");
      }
      ViewStreams.checkBlocking(channel);
      return requireNonNull(channel.accept(channel.state().timeoutMillis)).socket();
    }

    @Override
    public void close() throws IOException {
      channel.close();
    }
  }

  /**
   * Where a channel throws an unchecked exception for its state or an address, a socket does not.
   */
  static void asSocket(Action<IOException> call) throws IOException {
    try {
      call.run();
    } catch (NotYetConnectedException
        | AlreadyConnectedException
        | AlreadyBoundException
        | UnsupportedAddressTypeException
        | UnresolvedAddressException refused) {
      throw (SocketException) new SocketException(refused.toString()).initCause(refused);
    }
  }

  static void checkOpen(SimChannel channel) throws SocketException {
    if (!channel.isOpen()) {
      throw new SocketException("Socket is closed");
    }
  }

  static UnsupportedOperationException blocking() {
    return World.refusal("A blocking call on a channel's socket()", "Use the channel itself.");
  }

  /** Whatever a view does not answer itself ends here, and so never in a real socket. */
  private static final class OptionsOnly extends SocketImpl {
    private final SocketState state;
    private Object urgentDataInline = false;

    OptionsOnly(SocketState state) {
      this.state = state;
    }

    @Override
    public void setOption(int id, Object value) {
      switch (id) {
        case SO_TIMEOUT -> state.timeoutMillis = (Integer) value;
        case SO_OOBINLINE -> urgentDataInline = value;
        default -> state.options.setById(id, value);
      }
    }

    @Override
    public Object getOption(int id) {
      return switch (id) {
        case SO_TIMEOUT -> state.timeoutMillis;
        case SO_OOBINLINE -> urgentDataInline;
        default -> state.options.getById(id);
      };
    }

    @Override
    protected void create(boolean stream) {}

    @Override
    protected void close() {}

    @Override
    protected void connect(String host, int port) {
      throw blocking();
    }

    @Override
    protected void connect(InetAddress address, int port) {
      throw blocking();
    }

    @Override
    protected void connect(SocketAddress address, int timeout) {
      throw blocking();
    }

    @Override
    protected void bind(InetAddress host, int port) {
      throw blocking();
    }

    @Override
    protected void listen(int backlog) {
      throw blocking();
    }

    @Override
    protected void accept(SocketImpl into) {
      throw blocking();
    }

    @Override
    protected InputStream getInputStream() {
      throw blocking();
    }

    @Override
    protected OutputStream getOutputStream() {
      throw blocking();
    }

    @Override
    protected int available() {
      throw blocking();
    }

    @Override
    protected void sendUrgentData(int data) {
      throw blocking();
    }
  }
}
