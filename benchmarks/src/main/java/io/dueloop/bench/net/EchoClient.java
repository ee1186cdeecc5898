package io.dueloop.bench.net;

import static io.dueloop.bench.harness.Workload.Contender.CARRY;

import io.dueloop.bench.harness.Meter;
import io.dueloop.bench.harness.ServerTrial;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.WritableByteChannel;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Keeps one request under way on each connection to a server in another process. */
final class EchoClient {
  private static final int CONNECTIONS = 50;
  private static final int SIZE = 1024;
  private static final int TURNS = 100;
  private static final int ROUNDS_IN_A_TURN = 50;

  private record Link(ReadableByteChannel input, WritableByteChannel output) {}

  private final List<Link> links = new ArrayList<>();
  private final ByteBuffer request = ByteBuffer.allocateDirect(SIZE);
  private final ByteBuffer reply = ByteBuffer.allocateDirect(SIZE);

  private EchoClient(int port, @Nullable SSLContext tls) throws IOException {
    InetSocketAddress address = new InetSocketAddress("127.0.0.1", port);
    for (int i = 0; i < CONNECTIONS; i++) {
      links.add(tls == null ? connect(address) : connect(address, tls));
      send(i);
    }
  }

  private static Link connect(InetSocketAddress address) throws IOException {
    SocketChannel channel =
        SocketChannel.open(address).setOption(StandardSocketOptions.TCP_NODELAY, true);
    return new Link(channel, channel);
  }

  private static Link connect(InetSocketAddress address, SSLContext tls) throws IOException {
    Socket socket = tls.getSocketFactory().createSocket(address.getAddress(), address.getPort());
    socket.setTcpNoDelay(true);
    return new Link(
        Channels.newChannel(socket.getInputStream()),
        Channels.newChannel(socket.getOutputStream()));
  }

  static ServerTrial against(EchoServer server) {
    return against(ServerTrial.java(CARRY, EchoServer.class, server.name()));
  }

  static ServerTrial againstWithNoFlag(EchoServer server) {
    return against(ServerTrial.java(List.of(), EchoServer.class, server.name()));
  }

  /** The command starts a server that prints its port. */
  static ServerTrial against(List<String> command) {
    return new ServerTrial(() -> command, port -> new EchoClient(port, null)::takeTurn, TURNS);
  }

  static ServerTrial overTls(EchoServer server) {
    return overTls(server, CARRY);
  }

  static ServerTrial overTlsWithNoFlag(EchoServer server) {
    return overTls(server, List.of());
  }

  private static ServerTrial overTls(EchoServer server, List<String> flags) {
    return new ServerTrial(
        () ->
            ServerTrial.java(
                flags, EchoServer.class, server.name(), Identity.keyStore().toString()),
        port -> new EchoClient(port, Identity.context())::takeTurn,
        TURNS);
  }

  private long takeTurn() throws IOException {
    for (int round = 0; round < ROUNDS_IN_A_TURN; round++) {
      for (int i = 0; i < CONNECTIONS; i++) {
        for (reply.clear(); reply.hasRemaining(); ) {
          Meter.check(links.get(i).input().read(reply) > 0, "the server closed a connection");
        }
        Meter.check(reply.flip().equals(requestOf(i)), "a reply differs from its request");
        send(i);
      }
    }
    return ROUNDS_IN_A_TURN * CONNECTIONS;
  }

  private void send(int connection) throws IOException {
    links.get(connection).output().write(requestOf(connection));
  }

  private ByteBuffer requestOf(int connection) {
    return request.clear().putInt(0, connection).putInt(SIZE - 4, ~connection);
  }
}
