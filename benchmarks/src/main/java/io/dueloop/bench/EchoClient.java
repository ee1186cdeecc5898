package io.dueloop.bench;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Keeps one request under way on each connection to a server in another process. */
final class EchoClient {
  private static final int CONNECTIONS = 50;
  private static final int SIZE = 1024;
  private static final int WARM_UP_ROUNDS = 6_000;
  private static final int MEASURED_ROUNDS = 5_000;
  private static final List<String> CARRY = List.of("--add-opens=java.base/java.lang=ALL-UNNAMED");

  private record Link(ReadableByteChannel input, WritableByteChannel output) {}

  private final List<Link> links = new ArrayList<>();
  private final ByteBuffer request = ByteBuffer.allocateDirect(SIZE);
  private final ByteBuffer reply = ByteBuffer.allocateDirect(SIZE);

  EchoClient(int port, @Nullable SSLContext tls) throws IOException {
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

  static double[] against(EchoServer server) throws Exception {
    return against(Trial.java(CARRY, EchoServer.class, server.name()));
  }

  static double[] againstWithNoFlag(EchoServer server) throws Exception {
    return against(Trial.java(List.of(), EchoServer.class, server.name()));
  }

  /** The command starts a server that prints its port. */
  static double[] against(List<String> command) throws Exception {
    return measure(command, null);
  }

  static double[] overTls(EchoServer server) throws Exception {
    Path directory = Files.createTempDirectory("dueloop-bench");
    Path keys = directory.resolve("keys.p12");
    try {
      SelfSigned.write(keys);
      return measure(
          Trial.java(CARRY, EchoServer.class, server.name(), keys.toString()),
          SelfSigned.context(keys));
    } finally {
      Files.deleteIfExists(keys);
      Files.delete(directory);
    }
  }

  private static double[] measure(List<String> command, @Nullable SSLContext tls) throws Exception {
    try (ServerProcess server = new ServerProcess(command)) {
      EchoClient client = new EchoClient(server.port, tls);
      client.exchange(WARM_UP_ROUNDS);
      long before = server.cpuNanos();
      long requests = client.exchange(MEASURED_ROUNDS);
      return new double[] {(server.cpuNanos() - before) / 1e3 / requests};
    }
  }

  long exchange(int rounds) throws IOException {
    for (int round = 0; round < rounds; round++) {
      for (int i = 0; i < CONNECTIONS; i++) {
        for (reply.clear(); reply.hasRemaining(); ) {
          Meter.check(links.get(i).input().read(reply) > 0, "the server closed a connection");
        }
        Meter.check(reply.flip().equals(requestOf(i)), "a reply differs from its request");
        send(i);
      }
    }
    return (long) rounds * CONNECTIONS;
  }

  private void send(int connection) throws IOException {
    links.get(connection).output().write(requestOf(connection));
  }

  private ByteBuffer requestOf(int connection) {
    return request.clear().putInt(0, connection).putInt(SIZE - 4, ~connection);
  }
}
