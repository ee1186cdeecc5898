package io.dueloop.bench.net;

import static io.dueloop.bench.harness.Fixtures.ANY_PORT;

import io.dueloop.bench.harness.Meter;
import io.dueloop.bench.harness.PlainJava;
import io.dueloop.bench.harness.PlainJava.Sizes;
import io.dueloop.bench.harness.Workload;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.Server;
import io.dueloop.net.UdpSocket;
import io.dueloop.task.TaskGroup;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * One request and its reply, beside the JDK's sockets on virtual threads. Both ends are in one
 * process, and ours are on one loop.
 */
public final class ExchangeWorkloads {
  /** Each round has a server on a new port, so clients do not run out of ports of their own. */
  private static final int ROUND = 1_000;

  private static final byte REQUEST = 7;
  private static final ExecutorService THREADS = Executors.newVirtualThreadPerTaskExecutor();

  private ExchangeWorkloads() {}

  public static List<Workload> all() {
    return List.of(
        PlainJava.inTask(
            "short",
            "Connect, send one byte each way, and close",
            new Sizes(1, "a connection, one at a time", 50, "one of 50 at once"),
            ExchangeWorkloads::connections,
            ExchangeWorkloads::jdkConnections),
        PlainJava.inTask(
            "udp",
            "UDP echo, against DatagramSocket",
            new Sizes(64, "a round trip of 64 bytes", 8_192, "one of 8 KiB"),
            ExchangeWorkloads::datagrams,
            ExchangeWorkloads::jdkDatagrams));
  }

  private static long connections(int clients) throws IOException {
    try (Server server = Net.listen(ANY_PORT, peer -> peer.write(peer.readExactly(1)))) {
      TaskGroup.run(
          group -> {
            for (int i = 0; i < clients; i++) {
              group.spawn(() -> ask(server, ROUND / clients));
            }
          });
    }
    return ROUND;
  }

  private static void ask(Server server, int times) throws IOException {
    for (int i = 0; i < times; i++) {
      try (Connection connection = Net.connect(server.address())) {
        connection.write(new byte[] {REQUEST});
        Meter.check(connection.readExactly(1)[0] == REQUEST, "a reply is not its request");
      }
    }
  }

  private static long jdkConnections(int clients) throws Exception {
    try (ThreadedServer server =
        ThreadedServer.plain(peer -> peer.getOutputStream().write(peer.getInputStream().read()))) {
      Callable<Integer> client = () -> ask(server, ROUND / clients);
      long answered = 0;
      for (Future<Integer> each : THREADS.invokeAll(Collections.nCopies(clients, client))) {
        answered += each.get();
      }
      return answered;
    }
  }

  private static int ask(ThreadedServer server, int times) throws IOException {
    for (int i = 0; i < times; i++) {
      try (Socket socket = server.connect()) {
        socket.getOutputStream().write(REQUEST);
        Meter.check(socket.getInputStream().read() == REQUEST, "a reply is not its request");
      }
    }
    return times;
  }

  private static long datagrams(int size) throws IOException {
    try (UdpSocket server = UdpSocket.bind(ANY_PORT);
        UdpSocket client = UdpSocket.bind(ANY_PORT)) {
      TaskGroup.run(
          group -> {
            group.spawn(() -> echo(server, size));
            ByteBuffer data = ByteBuffer.allocate(size);
            for (int i = 0; i < ROUND; i++) {
              client.send(data.clear(), server.address());
              client.receive(data.clear());
              Meter.check(data.position() == size, "a reply is not as long as its request");
            }
          });
    }
    return ROUND;
  }

  private static void echo(UdpSocket server, int size) throws IOException {
    ByteBuffer data = ByteBuffer.allocate(size);
    for (int i = 0; i < ROUND; i++) {
      InetSocketAddress sender = server.receive(data.clear());
      server.send(data.flip(), sender);
    }
  }

  private static long jdkDatagrams(int size) throws Exception {
    try (DatagramSocket server = new DatagramSocket(ANY_PORT);
        DatagramSocket client = new DatagramSocket(ANY_PORT)) {
      Future<Integer> echoed = THREADS.submit(() -> echo(server, size));
      DatagramPacket data =
          new DatagramPacket(new byte[size], size, server.getLocalSocketAddress());
      for (int i = 0; i < ROUND; i++) {
        client.send(data);
        client.receive(data);
        Meter.check(data.getLength() == size, "a reply is not as long as its request");
      }
      return echoed.get();
    }
  }

  private static int echo(DatagramSocket server, int size) throws IOException {
    DatagramPacket data = new DatagramPacket(new byte[size], size);
    for (int i = 0; i < ROUND; i++) {
      server.receive(data);
      server.send(data);
    }
    return ROUND;
  }
}
