package io.dueloop.agent.internal.hook;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketImpl;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.net.UnknownHostException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.NetworkChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sun.net.PlatformSocketImpl;

/** What is behind a host's {@code Socket} or {@code ServerSocket}: a simulated blocking channel. */
final class PlainSocket extends SocketImpl implements PlatformSocketImpl {
  private interface Call<T> {
    T make() throws IOException;
  }

  private final Guest guest;
  private final boolean isServer;
  private @Nullable NetworkChannel channel;
  private int timeoutMillis;
  private boolean urgentDataInline;

  /** Once a read has met the end, so does every later one, even after a reset or a close. */
  private boolean inputEnded;

  PlainSocket(Guest guest, boolean isServer) {
    this.guest = guest;
    this.isServer = isServer;
  }

  @Override
  protected void create(boolean stream) throws IOException {
    if (!stream) {
      throw new IOException("Datagram socket creation not supported");
    }
    adopt(
        isServer ? guest.sockets().openServerSocketChannel() : guest.sockets().openSocketChannel());
  }

  private void adopt(NetworkChannel own) {
    guest.makePlain(own);
    channel = own;
  }

  private NetworkChannel channel() throws SocketException {
    if (channel == null || !channel.isOpen()) {
      throw new SocketException("Socket closed");
    }
    return channel;
  }

  private Socket view() throws SocketException {
    return ((SocketChannel) channel()).socket();
  }

  /** Turns a channel's exceptions into those of a socket. */
  private <T> T asSocket(Call<T> call) throws IOException {
    try {
      return call.make();
    } catch (SocketException | InterruptedIOException | UnknownHostException fitting) {
      throw fitting;
    } catch (ClosedByInterruptException interrupted) {
      throw new InterruptedIOException(); // The socket closes itself, and says why.
    } catch (ClosedChannelException closed) {
      throw new SocketException(requireNonNull(channel).isOpen() ? "Broken pipe" : "Socket closed");
    } catch (IOException failed) {
      throw new SocketException(failed.getMessage());
    }
  }

  @Override
  protected void connect(String host, int remotePort) throws IOException {
    connect(new InetSocketAddress(host, remotePort), 0);
  }

  @Override
  protected void connect(InetAddress host, int remotePort) throws IOException {
    connect(new InetSocketAddress(host, remotePort), 0);
  }

  @Override
  protected void connect(SocketAddress to, int millis) throws IOException {
    Socket view = view();
    try {
      view.connect(to, millis);
    } catch (ClosedChannelException closed) {
      throw new SocketException(
          closed instanceof ClosedByInterruptException ? "Closed by interrupt" : "Socket closed");
    }
    connected(view);
  }

  private void connected(Socket view) {
    address = view.getInetAddress();
    port = view.getPort();
    localport = view.getLocalPort();
  }

  /** A listener takes its port in {@link #listen}, which always follows. */
  @Override
  protected void bind(InetAddress host, int wanted) throws IOException {
    address = host;
    localport = wanted;
    if (!isServer) {
      view().bind(new InetSocketAddress(host, wanted));
      localport = view().getLocalPort();
    }
  }

  @Override
  protected void listen(int backlog) throws IOException {
    ServerSocketChannel listener = (ServerSocketChannel) channel();
    listener.bind(new InetSocketAddress(address, localport), backlog);
    localport = listener.socket().getLocalPort();
  }

  @Override
  protected void accept(SocketImpl into) throws IOException {
    ServerSocketChannel listener = (ServerSocketChannel) channel();
    listener.socket().setSoTimeout(timeoutMillis);
    Socket view = asSocket(listener.socket()::accept);
    PlainSocket accepted = (PlainSocket) into;
    accepted.adopt(view.getChannel());
    accepted.connected(view);
  }

  @Override
  protected InputStream getInputStream() throws IOException {
    InputStream stream = view().getInputStream();
    return new InputStream() {
      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
      }

      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        if (length == 0 || inputEnded) {
          return length == 0 ? 0 : -1;
        }
        view().setSoTimeout(timeoutMillis);
        int count = asSocket(() -> stream.read(bytes, offset, length));
        inputEnded = count < 0;
        return count;
      }

      @Override
      public int available() throws IOException {
        return asSocket(stream::available);
      }
    };
  }

  @Override
  protected OutputStream getOutputStream() throws IOException {
    OutputStream stream = view().getOutputStream();
    return new OutputStream() {
      @Override
      public void write(int one) throws IOException {
        write(new byte[] {(byte) one}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        asSocket(
            () -> {
              stream.write(bytes, offset, length);
              return length;
            });
      }
    };
  }

  @Override
  protected int available() throws IOException {
    return view().isInputShutdown() ? 0 : getInputStream().available();
  }

  @Override
  protected void shutdownInput() throws IOException {
    view().shutdownInput();
  }

  @Override
  protected void shutdownOutput() throws IOException {
    view().shutdownOutput();
  }

  @Override
  protected void close() throws IOException {
    if (channel instanceof SocketChannel connection
        && connection.isConnected()
        && connection.getOption(StandardSocketOptions.SO_LINGER) != 0) {
      try {
        connection.shutdownOutput(); // As the JDK does, so the peer's stream ends before any reset.
      } catch (SocketException processHasEnded) {
        // The kernel has closed it.
      }
    }
    if (channel != null) {
      channel.close();
    }
  }

  @Override
  protected void sendUrgentData(int data) {
    throw new UnsupportedOperationException("Urgent data cannot be simulated. Use the stream.");
  }

  @Override
  protected <T> void setOption(SocketOption<T> option, T value) throws IOException {
    channel().setOption(option, value);
  }

  @Override
  protected <T> T getOption(SocketOption<T> option) throws IOException {
    return channel().getOption(option);
  }

  @Override
  protected Set<SocketOption<?>> supportedOptions() {
    return requireNonNull(channel).supportedOptions();
  }

  @Override
  public void setOption(int id, Object value) throws SocketException {
    switch (id) {
      case SO_TIMEOUT -> timeoutMillis = (Integer) value;
      case SO_OOBINLINE -> urgentDataInline = (Boolean) value;
      default -> set(byId(id), id == SO_LINGER && value instanceof Boolean ? -1 : value);
    }
  }

  private <T> void set(SocketOption<T> option, Object value) throws SocketException {
    try {
      setOption(option, option.type().cast(value));
    } catch (IllegalArgumentException | IOException refused) {
      throw new SocketException(refused.getMessage());
    }
  }

  @Override
  public Object getOption(int id) throws SocketException {
    try {
      return switch (id) {
        case SO_TIMEOUT -> timeoutMillis;
        case SO_OOBINLINE -> urgentDataInline;
        case SO_BINDADDR -> view().getLocalAddress();
        default -> getOption(byId(id));
      };
    } catch (IOException closed) {
      throw new SocketException(closed.getMessage());
    }
  }

  private static SocketOption<?> byId(int id) throws SocketException {
    return switch (id) {
      case SO_SNDBUF -> StandardSocketOptions.SO_SNDBUF;
      case SO_RCVBUF -> StandardSocketOptions.SO_RCVBUF;
      case SO_LINGER -> StandardSocketOptions.SO_LINGER;
      case SO_KEEPALIVE -> StandardSocketOptions.SO_KEEPALIVE;
      case SO_REUSEADDR -> StandardSocketOptions.SO_REUSEADDR;
      case SO_REUSEPORT -> StandardSocketOptions.SO_REUSEPORT;
      case TCP_NODELAY -> StandardSocketOptions.TCP_NODELAY;
      case IP_TOS -> StandardSocketOptions.IP_TOS;
      default -> throw new SocketException("Unknown option " + id);
    };
  }
}
