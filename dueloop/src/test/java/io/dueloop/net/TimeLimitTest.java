package io.dueloop.net;

import static java.net.StandardProtocolFamily.UNIX;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import io.dueloop.LoopFailure;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import io.dueloop.testing.Threads;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.Future;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every built-in limit, on a virtual clock. */
class TimeLimitTest extends NetFixture {
  private static final long LIMIT = ofSeconds(30).toNanos();

  @Test
  void connectingEndsAtItsLimit() throws Exception {
    try (FullListener full = new FullListener()) {
      inTask(
          () ->
              assertThatThrownBy(() -> Net.connect(full.address()))
                  .isInstanceOf(SocketTimeoutException.class)
                  .hasMessageContaining("withConnectTimeout"));
    }
    assertThat(loop.time()).isEqualTo(LIMIT);
    assertNothingLeft(loop);
  }

  @Test
  void aHandshakeWithASilentServerEndsAtItsLimit() throws Exception {
    clock.waitBeforeJump(ofMillis(100));
    try (ServerSocket silent = Security.NONE.jdkServer()) {
      inTask(
          () ->
              assertThatThrownBy(
                      () -> Net.connect(silent.getLocalSocketAddress(), Security.TLS_13.client()))
                  .isInstanceOf(SocketTimeoutException.class)
                  .hasMessageContaining("withHandshakeTimeout"));
    }
    assertThat(loop.time()).isEqualTo(LIMIT);
    assertNothingLeft(loop);
  }

  @Test
  void aServerDropsAClientThatNeverShakesHands() throws Exception {
    clock.waitBeforeJump(ofMillis(100));
    Server server = Transports.listen(loop, ANY_PORT, Security.TLS_13.server(), Recorder::new);
    try (Socket silent = new Socket(LOOPBACK, server.port())) {
      loop.runFor(ofSeconds(30));
      silent.setSoTimeout(10_000);
      assertThat(silent.getInputStream().read()).isEqualTo(-1);
    }
  }

  @Test
  void theIdleLimitCountsFromTheLastByte() throws Exception {
    clock.waitBeforeJump(ofMillis(100));
    inTask(
        () -> {
          Pair pair = pair(PLAIN, PLAIN.withIdleTimeout(ofSeconds(30)));
          Async.sleep(ofSeconds(20));
          pair.client().write("line\n");
          assertThat(pair.server().readLine()).isEqualTo("line");
          assertThatThrownBy(pair.server()::readLine)
              .isInstanceOf(SocketTimeoutException.class)
              .hasMessageContaining("withIdleTimeout");
          assertThat(loop.time()).isEqualTo(ofSeconds(50).toNanos());
        });
  }

  /** The peer takes too little in each period for the poller to call the socket writable. */
  @Test
  void aSlowReaderIsNotSilentUntilItStops(@TempDir Path folder) throws Exception {
    UnixDomainSocketAddress address = UnixDomainSocketAddress.of(folder.resolve("s"));
    try (ServerSocketChannel listener = ServerSocketChannel.open(UNIX).bind(address)) {
      inTask(
          () -> {
            Connection connection = Net.connect(address, PLAIN.withIdleTimeout(ofSeconds(4)));
            try (SocketChannel peer = listener.accept()) {
              Task<?> writer = Async.spawn(() -> connection.write(new byte[4 << 20]));
              for (int i = 0; i < 10; i++) {
                Async.sleep(ofMillis(3_100));
                assertThat(connection.failure()).isNull();
                peer.read(ByteBuffer.allocate(64 << 10));
              }
              assertThatThrownBy(writer::await).isInstanceOf(SocketTimeoutException.class);
              assertThat(loop.time()).isBetween(ofSeconds(35).toNanos(), ofSeconds(37).toNanos());
            }
          });
    }
  }

  @Test
  void aLoopThatWasHeldUpPastTheCloseLimitStillSendsToAPeerThatWasWaiting(@TempDir Path folder)
      throws Exception {
    UnixDomainSocketAddress address = UnixDomainSocketAddress.of(folder.resolve("s"));
    try (ServerSocketChannel listener = ServerSocketChannel.open(UNIX).bind(address)) {
      inTask(
          () -> {
            Connection connection = Net.connect(address, PLAIN.withHighWaterMark(8 << 20));
            try (SocketChannel peer = listener.accept()) {
              peer.configureBlocking(false);
              ByteBuffer received = ByteBuffer.allocate(5 << 20);
              connection.write(new byte[4 << 20]);
              connection.close();
              while (peer.read(received) > 0) {}
              clock.advance(ofSeconds(40));
              while (peer.read(received) >= 0) {
                Async.yieldNow();
              }
              assertThat(connection.failure()).isNull();
              assertThat(received.position()).isEqualTo(4 << 20);
            }
          });
    }
  }

  /** A Unix-domain socket fills within the write, so the last progress is at a known time. */
  @Test
  void closingOnAPeerThatNeverReadsEndsAtItsLimitAndReportsTheLoss(@TempDir Path folder)
      throws Exception {
    UnixDomainSocketAddress at = UnixDomainSocketAddress.of(folder.resolve("s"));
    try (ServerSocketChannel deaf =
        ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(at)) {
      inTask(
          () -> {
            Connection connection = Net.connect(at, PLAIN.withHighWaterMark(16 << 20));
            connection.write(new byte[8 << 20]);
            connection.close();
            connection.closed().await();
            assertThat(connection.failure())
                .isInstanceOf(SocketTimeoutException.class)
                .hasMessageContaining("withCloseTimeout");
          });
      try (SocketChannel peer = deaf.accept()) {
        int arrived = Channels.newInputStream(peer).readAllBytes().length;
        assertThat(takeFailures())
            .singleElement()
            .extracting(LoopFailure::message, STRING)
            .contains(((8 << 20) - arrived) + " bytes", at.toString());
      }
    }
    assertThat(loop.time()).isEqualTo(LIMIT);
    assertNothingLeft(loop);
  }

  @Test
  void theLimitOnClosingCountsOnlyTimeWithoutProgress(@TempDir Path folder) throws Exception {
    byte[] reply = noise(4 << 20);
    inTask(
        () -> {
          Server server =
              Net.listen(
                  UnixDomainSocketAddress.of(folder.resolve("s")),
                  PLAIN.withHighWaterMark(16 << 20),
                  peer -> peer.write(reply));
          try (Connection steady = Net.connect(server.address())) {
            for (int at = 0; at < reply.length; at += 256 << 10) {
              Async.sleep(ofSeconds(20));
              assertSameBytes(
                  steady.readExactly(256 << 10), Arrays.copyOfRange(reply, at, at + (256 << 10)));
            }
            assertThat(readAll(steady)).isEmpty();
          }
        });
  }

  @ParameterizedTest
  @EnumSource(names = {"TLS_12", "TLS_13"})
  void closingEndsThoughThePeerNeverAnswersCloseNotify(Security security) throws Exception {
    clock.waitBeforeJump(ofSeconds(30));
    try (ServerSocket listener = security.jdkServer()) {
      Future<Socket> peer =
          Threads.inBackground(
              () -> {
                SSLSocket socket = (SSLSocket) listener.accept();
                socket.startHandshake();
                return socket;
              });
      Connection connection =
          Async.run(loop, () -> Net.connect(listener.getLocalSocketAddress(), security.client()));
      try (Socket mute = peer.get()) {
        clock.waitBeforeJump(Duration.ZERO);
        connection.close();
        inTask(() -> connection.closed().await());
        assertThat(loop.time()).isBetween(1L, LIMIT);
        assertThat(connection.failure()).isNull();
        assertNothingLeft(loop);
        assertThat(mute.getInputStream().read()).isEqualTo(-1);
      }
    }
  }

  @Test
  void aClockThatWaitsForSocketsLetsARealAnswerBeatATimeout() throws Exception {
    clock.waitBeforeJump(ofSeconds(30));
    try (ServerSocket listener = Security.NONE.jdkServer()) {
      Future<?> peer =
          Threads.inBackground(
              () -> {
                try (Socket socket = listener.accept()) {
                  Threads.block(20);
                  socket.getOutputStream().write(bytes("late\n"));
                }
                return true;
              });
      inTask(
          () ->
              note(
                  String.valueOf(
                      Async.timeout(
                          ofSeconds(5), Net.connect(listener.getLocalSocketAddress())::readLine))));
      peer.get();
    }
    assertThat(log).containsExactly("late@0");
  }
}
