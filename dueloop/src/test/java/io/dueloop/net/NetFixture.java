package io.dueloop.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import io.dueloop.task.Action;
import io.dueloop.task.Async;
import io.dueloop.task.Promise;
import io.dueloop.testing.Certificates;
import io.dueloop.testing.LoopFixture;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Sockets on loopback. {@link #run} is in real time, with a limit that only a hang reaches; {@code
 * inTask} is in virtual time, for the time limits.
 */
abstract class NetFixture extends LoopFixture {
  static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  static final InetSocketAddress ANY_PORT = new InetSocketAddress(LOOPBACK, 0);
  static final NetOptions PLAIN = NetOptions.defaults();

  final EventLoop real = realLoop();

  NetFixture() {}

  NetFixture(TaskThreads threads) {
    super(threads);
  }

  /** What a connection is made of. */
  enum Security {
    NONE(""),
    TLS_12("TLSv1.2"),
    TLS_13("TLSv1.3");

    final String version;

    Security(String version) {
      this.version = version;
    }

    NetOptions server() throws GeneralSecurityException {
      return apply(Tls.server(Certificates.server()));
    }

    NetOptions client() throws GeneralSecurityException {
      return apply(Tls.client(Certificates.client()));
    }

    private NetOptions apply(Tls tls) {
      return this == NONE
          ? PLAIN
          : PLAIN.withTls(
              tls.withParameters(parameters -> parameters.setProtocols(new String[] {version})));
    }

    /** A blocking client of the JDK's. Its first read or write shakes hands. */
    Socket jdkClient(int port) throws IOException, GeneralSecurityException {
      return this == NONE
          ? new Socket(LOOPBACK, port)
          : Certificates.client().getSocketFactory().createSocket(LOOPBACK, port);
    }

    ServerSocket jdkServer() throws IOException, GeneralSecurityException {
      return this == NONE
          ? new ServerSocket(0, 50, LOOPBACK)
          : Certificates.server().getServerSocketFactory().createServerSocket(0, 50, LOOPBACK);
    }
  }

  /** The two ends of one connection. */
  record Pair(Connection client, Connection server) {}

  final void run(Action<Exception> body) throws Exception {
    Async.run(real, () -> Async.timeout(ofSeconds(30), body));
  }

  static Pair pair(Security security) throws Exception {
    return pair(security.client(), security.server());
  }

  static Pair pair(NetOptions client, NetOptions server) throws Exception {
    Promise<Connection> accepted = new Promise<>(EventLoop.current());
    Server listener =
        Net.listen(
            ANY_PORT,
            server,
            connection -> {
              accepted.complete(connection);
              connection.closed().await();
            });
    Pair pair = new Pair(Net.connect(listener.address(), client), accepted.await());
    listener.stopAccepting();
    return pair;
  }

  static void echo(Connection connection) throws IOException {
    copy(connection, connection);
  }

  static void copy(Connection from, Connection to) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate(20_000);
    while (from.read(buffer.clear()) >= 0) {
      to.write(buffer.flip());
    }
  }

  /** Writes until that fails, or far more than any buffer holds has gone. */
  static void flood(Connection connection, AtomicLong written) throws IOException {
    while (written.get() < 100 << 20) {
      connection.write(new byte[1000]);
      written.addAndGet(1000);
    }
  }

  /** With kernel buffers that a test fills quickly. */
  static NetOptions small(NetOptions options) {
    return options
        .withSocketOption(StandardSocketOptions.SO_SNDBUF, 16 << 10)
        .withSocketOption(StandardSocketOptions.SO_RCVBUF, 64 << 10);
  }

  static byte[] readAll(Connection connection) throws IOException {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    ByteBuffer buffer = ByteBuffer.allocate(50_000);
    for (int count; (count = connection.read(buffer.clear())) >= 0; ) {
      all.write(buffer.array(), 0, count);
    }
    return all.toByteArray();
  }

  /** Closing spares the other end its second of lingering. */
  static byte[] readAllAndClose(Connection connection) throws IOException {
    try (connection) {
      return readAll(connection);
    }
  }

  static String readLineAndClose(Connection connection) throws IOException {
    try (connection) {
      return connection.readLine();
    }
  }

  /** Leaves the connection open until its peer ends it, and so spares the peer its lingering. */
  static void closeAfterPeer(Connection connection) {
    Async.spawn(
        () -> {
          try {
            readAllAndClose(connection);
          } catch (IOException reset) {
            // That is an end too.
          }
        });
  }

  static byte[] noise(int count) {
    byte[] bytes = new byte[count];
    new SplittableRandom(count).nextBytes(bytes);
    return bytes;
  }

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  /** Unlike isEqualTo, it does not print megabytes. */
  static void assertSameBytes(byte[] actual, byte[] expected) {
    assertThat(Arrays.mismatch(actual, expected))
        .as("first difference of %d bytes from %d", actual.length, expected.length)
        .isEqualTo(-1);
  }

  static void until(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      Async.sleep(ofMillis(1));
    }
  }

  /**
   * Connects another pair on this loop, and sends a line each way. Loopback keeps no sender
   * waiting, so by then the loop has dealt with whatever its other sockets were ready for.
   */
  static void roundTrip(Security security) throws Exception {
    Pair pair = pair(security);
    try (Connection client = pair.client();
        Connection server = pair.server()) {
      client.write("there\n");
      assertThat(server.readLine()).isEqualTo("there");
      server.write("back\n");
      assertThat(client.readLine()).isEqualTo("back");
    }
  }

  /** Waits until work on this loop has had its turns, a whole round trip long, and not moved. */
  static void untilStalled(LongSupplier progress) throws Exception {
    long before;
    do {
      before = progress.getAsLong();
      roundTrip(Security.NONE);
    } while (progress.getAsLong() != before);
  }

  static void yieldTimes(int iterations) {
    for (int i = 0; i < iterations; i++) {
      Async.yieldNow();
    }
  }

  static void assertNothingLeft(EventLoop loop) {
    assertThat(loop.stats().channels()).as("channels").isZero();
    assertThat(loop.stats().pendingTimers()).as("timers").isZero();
  }
}
