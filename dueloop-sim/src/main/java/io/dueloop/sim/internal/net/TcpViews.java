package io.dueloop.sim.internal.net;

import io.dueloop.internal.loop.World;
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
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * What {@code socket()} returns for a TCP channel. A view gives the channel's addresses, state and
 * options, which is how Netty reads them. It refuses the blocking calls.
 */
final class TcpViews {
  private TcpViews() {}

  static final class OfConnection extends Socket {
    private final SimSocketChannel channel;

    OfConnection(SimSocketChannel channel) throws SocketException {
      super(new OptionsOnly(channel.state().options));
      this.channel = channel;
    }

    @Override
    public SocketChannel getChannel() {
      return channel;
    }

    @Override
    public @Nullable InetSocketAddress getLocalSocketAddress() {
      return channel.getLocalAddress();
    }

    @Override
    public InetAddress getLocalAddress() {
      return SocketStack.orWildcard(getLocalSocketAddress()).getAddress();
    }

    @Override
    public int getLocalPort() {
      return channel.state().localPort();
    }

    @Override
    public @Nullable InetSocketAddress getRemoteSocketAddress() {
      return channel.getRemoteAddress();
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
      channel.bind(at);
    }

    @Override
    public void shutdownInput() throws IOException {
      channel.shutdownInput();
    }

    @Override
    public void shutdownOutput() throws IOException {
      channel.shutdownOutput();
    }

    @Override
    public synchronized void close() throws IOException {
      channel.close();
    }
  }

  static final class OfListener extends ServerSocket {
    private final SimServerSocketChannel channel;

    OfListener(SimServerSocketChannel channel) {
      super(new OptionsOnly(channel.state().options));
      this.channel = channel;
    }

    @Override
    public ServerSocketChannel getChannel() {
      return channel;
    }

    @Override
    public @Nullable InetSocketAddress getLocalSocketAddress() {
      return channel.getLocalAddress();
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
      channel.bind(at, backlog);
    }

    @Override
    public Socket accept() {
      throw blocking();
    }

    @Override
    public void close() throws IOException {
      channel.close();
    }
  }

  static UnsupportedOperationException blocking() {
    return World.refusal("A blocking call on a channel's socket()", "Use the channel itself.");
  }

  /** Whatever a view does not answer itself ends here, and so never in a real socket. */
  private static final class OptionsOnly extends SocketImpl {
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
