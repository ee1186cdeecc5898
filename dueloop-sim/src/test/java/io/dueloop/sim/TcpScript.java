package io.dueloop.sim;

import static java.net.StandardSocketOptions.SO_KEEPALIVE;
import static java.net.StandardSocketOptions.SO_LINGER;
import static java.net.StandardSocketOptions.SO_REUSEADDR;
import static java.net.StandardSocketOptions.TCP_NODELAY;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;

/** A script for listeners and both ends of their connections. */
final class TcpScript extends SocketScript {
  private final Set<Set<Integer>> joinedPorts = new HashSet<>();

  TcpScript(long seed) {
    super(seed);
  }

  @Override
  void begin() throws IOException {
    ServerSocketChannel listener = adopt(provider.openServerSocketChannel());
    chooseReuse(listener);
    bind(listener, "listen", listener::bind);
    if (oneIn(10)) {
      connectTwiceFromOnePort(bound.get(listener));
    }
    SocketChannel client = openClient();
    connect(client);
    if (!oneIn(5)) {
      ask(client, "finishConnect", client::finishConnect);
    }
    if (!oneIn(5)) {
      accept(listener);
    }
  }

  @Override
  void step() throws IOException {
    SelectableChannel channel = anyChannel();
    switch (random.nextInt(24)) {
      case 0 -> connect(openClient());
      case 1 -> openListener();
      case 2 -> useAnOption(channel);
      case 3, 4, 5 -> askReadiness(channel);
      case 6, 7 -> useTheSelector(channel);
      default -> {
        if (channel instanceof SocketChannel stream) {
          use(stream);
        } else {
          use((ServerSocketChannel) channel);
        }
      }
    }
  }

  /** The second is refused, since the first still has that pair of addresses. */
  private void connectTwiceFromOnePort(InetSocketAddress target) throws IOException {
    InetSocketAddress from = new InetSocketAddress("127.0.0.1", 0);
    for (int i = 0; i < 2; i++) {
      SocketChannel client = adopt(provider.openSocketChannel()).setOption(SO_REUSEADDR, true);
      from = (InetSocketAddress) client.bind(from).getLocalAddress();
      ask(client, "connect from " + show(from), () -> client.connect(target));
    }
  }

  private SocketChannel openClient() throws IOException {
    SocketChannel client = adopt(provider.openSocketChannel());
    if (oneIn(2)) {
      chooseReuse(client);
      bind(client, "bind", client::bind);
    }
    return client;
  }

  private void openListener() throws IOException {
    ServerSocketChannel listener = adopt(provider.openServerSocketChannel());
    chooseReuse(listener);
    if (!oneIn(8)) {
      bind(listener, "listen", listener::bind);
    }
    if (!bound.containsKey(listener) && !oneIn(4)) {
      run(listener, "close", listener::close);
    }
  }

  private void use(ServerSocketChannel listener) {
    ServerSocket view = listener.socket();
    switch (random.nextInt(12)) {
      case 0 -> run(listener, "close", oneIn(2) ? listener::close : view::close);
      case 1 -> bind(listener, "listen", listener::bind);
      case 2 -> bind(listener, "socket().bind", view::bind);
      case 3 -> ask(listener, "address", listener::getLocalAddress);
      case 4 ->
          ask(
              listener,
              "socket()",
              () ->
                  Arrays.asList(
                      view.isBound(),
                      view.isClosed(),
                      view.getLocalSocketAddress(),
                      port(view.getLocalPort())));
      case 5 ->
          ask(
              listener,
              "socket()'s options",
              () ->
                  List.of(
                      view.getReuseAddress(), view.getSoTimeout(), view.getOption(SO_REUSEADDR)));
      default -> accept(listener);
    }
  }

  private void accept(ServerSocketChannel listener) {
    ask(
        listener,
        "accept",
        () -> {
          SocketChannel accepted = listener.accept();
          return accepted == null
              ? null
              : List.of(accepted.isBlocking(), adopt(accepted), accepted.getRemoteAddress());
        });
  }

  private void use(SocketChannel stream) {
    if (stream.isConnectionPending() && oneIn(3)) {
      ask(stream, "finishConnect", stream::finishConnect);
    }
    Socket view = stream.socket();
    switch (random.nextInt(26)) {
      case 0 -> connect(stream);
      case 1 -> ask(stream, "finishConnect", stream::finishConnect);
      case 2 -> bind(stream, "bind", stream::bind);
      case 3 -> run(stream, "shutdownInput", stream::shutdownInput);
      case 4, 5 -> run(stream, "shutdownOutput", stream::shutdownOutput);
      case 6, 7 -> run(stream, "close", oneIn(2) ? stream::close : view::close);
      case 8 -> set(stream, SO_LINGER, 0);
      case 9 ->
          ask(
              stream,
              "state",
              () ->
                  Arrays.asList(
                      stream.isConnected(),
                      stream.isConnectionPending(),
                      stream.getLocalAddress(),
                      stream.getRemoteAddress()));
      case 10, 11, 12 -> use(view, stream);
      case 13, 14, 15, 16, 17, 18 -> read(stream);
      default -> write(stream);
    }
  }

  private void use(Socket view, SocketChannel stream) {
    switch (random.nextInt(8)) {
      case 0 -> run(stream, "socket().shutdownInput", view::shutdownInput);
      case 1 -> run(stream, "socket().shutdownOutput", view::shutdownOutput);
      case 2 -> bind(stream, "socket().bind", view::bind);
      case 3 -> {
        int seconds = pick(List.of(-1, 0));
        run(stream, "socket().setSoLinger " + seconds, () -> view.setSoLinger(true, seconds));
      }
      case 4 -> {
        int value = pick(List.of(-1, 19, 256));
        run(stream, "socket().setTrafficClass " + value, () -> view.setTrafficClass(value));
        run(stream, "socket().setSoTimeout " + value, () -> view.setSoTimeout(value));
        run(stream, "socket().setOption", () -> view.setOption(SO_KEEPALIVE, true));
      }
      case 5 ->
          ask(
              stream,
              "socket()'s options",
              () ->
                  List.of(
                      view.getSoLinger(),
                      view.getTcpNoDelay(),
                      view.getKeepAlive(),
                      view.getReuseAddress(),
                      view.getTrafficClass(),
                      view.getSoTimeout(),
                      view.getOOBInline()));
      default ->
          ask(
              stream,
              "socket()",
              () ->
                  Arrays.asList(
                      view.isBound(),
                      view.isConnected(),
                      view.isClosed(),
                      view.isInputShutdown(),
                      view.isOutputShutdown(),
                      view.getLocalSocketAddress(),
                      view.getRemoteSocketAddress(),
                      view.getLocalAddress().isAnyLocalAddress(),
                      port(view.getLocalPort()),
                      port(view.getPort())));
    }
  }

  /** To a listener, or to a socket that is merely bound, and so refuses. */
  private void connect(SocketChannel client) {
    List<InetSocketAddress> targets =
        channels.stream()
            .filter(other -> bound.containsKey(other) && other.isOpen())
            .filter(
                other ->
                    !(other instanceof SocketChannel stream)
                        || !(stream.isConnected() || stream.isConnectionPending()))
            .map(bound::get)
            .filter(target -> hasOneOutcome(client, target))
            .toList();
    SocketAddress target = targets.isEmpty() || oneIn(20) ? badAddress() : pick(targets);
    if (bound.containsKey(client) && targets.contains(target)) {
      joinedPorts.add(Set.of(bound.get(client).getPort(), ((InetSocketAddress) target).getPort()));
    }
    ask(client, "connect " + show(target), () -> client.connect(target));
  }

  /**
   * Linux picks among several listeners by a hash, and whether it takes a pair of ports out of
   * TIME_WAIT depends on its settings. A socket that connects to its own port is not simulated.
   */
  private boolean hasOneOutcome(SocketChannel client, InetSocketAddress target) {
    long listeners =
        channels.stream()
            .filter(
                other ->
                    other instanceof ServerSocketChannel
                        && target.equals(bound.get(other))
                        && (other.isOpen() || other.isRegistered()))
            .count();
    int from = bound.containsKey(client) ? bound.get(client).getPort() : 0;
    return listeners <= 1
        && from != target.getPort()
        && !joinedPorts.contains(Set.of(from, target.getPort()));
  }

  private void read(SocketChannel stream) {
    ByteBuffer first = room();
    if (oneIn(4)) {
      ByteBuffer second = room();
      ask(
          stream,
          "scatter " + first.capacity() + " " + second.capacity(),
          () -> List.of(stream.read(new ByteBuffer[] {first, second}), first, second));
    } else {
      ask(stream, "read " + first.capacity(), () -> List.of(stream.read(first), first));
    }
  }

  private void write(SocketChannel stream) {
    ByteBuffer first = bytes();
    if (oneIn(4)) {
      ByteBuffer second = bytes();
      ask(
          stream,
          "gather " + first.capacity() + " " + second.capacity(),
          () ->
              atOnce(
                  stream,
                  () -> List.of(stream.write(new ByteBuffer[] {first, second}), first, second)));
    } else {
      ask(
          stream,
          "write " + first.capacity(),
          () -> atOnce(stream, () -> List.of(stream.write(first), first)));
    }
  }

  /** Keeps Nagle's algorithm from holding a write back until a delayed acknowledgement. */
  private static Object atOnce(SocketChannel stream, Callable<?> write) throws Exception {
    if (stream.isOpen()) {
      stream.setOption(TCP_NODELAY, true);
    }
    return write.call();
  }
}
