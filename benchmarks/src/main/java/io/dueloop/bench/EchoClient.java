package io.dueloop.bench;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Keeps one request under way on each connection to a server in another process. */
final class EchoClient {
  private static final int CONNECTIONS = 50;
  private static final int SIZE = 1024;

  private final List<SocketChannel> channels = new ArrayList<>();
  private final ByteBuffer request = ByteBuffer.allocateDirect(SIZE);
  private final ByteBuffer reply = ByteBuffer.allocateDirect(SIZE);

  private EchoClient(int port) throws IOException {
    for (int i = 0; i < CONNECTIONS; i++) {
      SocketChannel channel = SocketChannel.open(new InetSocketAddress("127.0.0.1", port));
      channels.add(channel.setOption(StandardSocketOptions.TCP_NODELAY, true));
      send(i);
    }
  }

  static double[] against(EchoServer server) throws Exception {
    return against(
        Trial.java(
            List.of("--add-opens=java.base/java.lang=ALL-UNNAMED"),
            EchoServer.class,
            server.name()));
  }

  /** The command starts a server that prints its port. */
  static double[] against(List<String> command) throws Exception {
    Process server = Trial.start(command);
    try {
      EchoClient client = new EchoClient(Integer.parseInt(server.inputReader().readLine()));
      client.exchange(6_000);
      Duration before = server.info().totalCpuDuration().orElseThrow();
      long requests = client.exchange(4_000);
      return new double[] {
        server.info().totalCpuDuration().orElseThrow().minus(before).toNanos() / 1e3 / requests
      };
    } finally {
      server.destroyForcibly().waitFor();
    }
  }

  private long exchange(int rounds) throws IOException {
    for (int round = 0; round < rounds; round++) {
      for (int i = 0; i < CONNECTIONS; i++) {
        for (reply.clear(); reply.hasRemaining(); ) {
          Meter.check(channels.get(i).read(reply) > 0, "the server closed a connection");
        }
        Meter.check(reply.flip().equals(requestOf(i)), "a reply differs from its request");
        send(i);
      }
    }
    return (long) rounds * CONNECTIONS;
  }

  private void send(int connection) throws IOException {
    channels.get(connection).write(requestOf(connection));
  }

  private ByteBuffer requestOf(int connection) {
    return request.clear().putInt(0, connection).putInt(SIZE - 4, ~connection);
  }
}
