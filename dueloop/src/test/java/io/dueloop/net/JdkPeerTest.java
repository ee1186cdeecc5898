package io.dueloop.net;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.task.Async;
import io.dueloop.task.Promise;
import io.dueloop.testing.Certificates;
import io.dueloop.testing.Threads;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Against the JDK's blocking sockets. */
class JdkPeerTest extends NetFixture {
  private static Socket speaking(Security security, Socket socket) {
    if (socket instanceof SSLSocket tls) {
      tls.setEnabledProtocols(new String[] {security.version});
    }
    return socket;
  }

  @ParameterizedTest
  @EnumSource
  void ourServerEchoesForTheirClient(Security security) throws Exception {
    run(
        () -> {
          Server server = Net.listen(ANY_PORT, security.server(), NetFixture::echo);
          Async.toThread(
              () -> {
                try (Socket socket = security.jdkClient(server.port())) {
                  for (int size : new int[] {1, 16_384, 16_385, 60_000}) {
                    socket.getOutputStream().write(noise(size));
                    assertSameBytes(socket.getInputStream().readNBytes(size), noise(size));
                  }
                }
              });
          server.shutdown(ofHours(1));
        });
  }

  @ParameterizedTest
  @EnumSource(names = {"NONE", "TLS_13"})
  void thePeerGetsEveryByteBeforeAHalfCloseAndCanStillReply(Security security) throws Exception {
    byte[] large = noise(8 << 20);
    try (ServerSocket listener = security.jdkServer()) {
      Future<byte[]> received =
          Threads.inBackground(
              () -> {
                try (Socket socket = listener.accept()) {
                  byte[] all = socket.getInputStream().readAllBytes();
                  socket.getOutputStream().write(bytes("thanks"));
                  return all;
                }
              });
      run(
          () -> {
            try (Connection connection =
                Net.connect(
                    listener.getLocalSocketAddress(),
                    security.client().withHighWaterMark(16 << 20))) {
              connection.write(large);
              connection.shutdownOutput();
              assertThat(readAll(connection)).asString().isEqualTo("thanks");
            }
          });
      assertSameBytes(received.get(), large);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"NONE", "TLS_13"})
  void weCanWriteAndCloseAfterThePeerHalfCloses(Security security) throws Exception {
    run(
        () -> {
          Server server =
              Net.listen(
                  ANY_PORT,
                  security.server(),
                  connection -> connection.write(noise(readAll(connection).length * 100_000)));
          Async.toThread(
              () -> {
                try (Socket socket = security.jdkClient(server.port())) {
                  socket.getOutputStream().write(new byte[3]);
                  socket.shutdownOutput();
                  assertSameBytes(socket.getInputStream().readAllBytes(), noise(300_000));
                }
              });
          server.shutdown(ofHours(1));
        });
  }

  @ParameterizedTest
  @EnumSource
  void writingThenClosingThenClosingTheLoopLosesNothing(Security security) throws Exception {
    byte[] large = noise(2 << 20);
    CountDownLatch closed = new CountDownLatch(1);
    try (ServerSocket listener = security.jdkServer()) {
      Future<byte[]> received =
          Threads.inBackground(
              () -> {
                try (Socket socket = listener.accept()) {
                  socket.getOutputStream().write(bytes("a greeting that nobody reads"));
                  closed.await();
                  return socket.getInputStream().readAllBytes();
                }
              });
      run(
          () -> {
            try (Connection connection =
                Net.connect(
                    listener.getLocalSocketAddress(),
                    small(security.client()).withHighWaterMark(4 << 20))) {
              connection.readExactly(1);
              connection.write(ByteBuffer.wrap(large, 0, large.length - 5));
              connection.write(ByteBuffer.wrap(large, large.length - 5, 5));
            }
          });
      closed.countDown();
      assertThat(real.close(ofSeconds(30))).isTrue();
      assertSameBytes(received.get(), large);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aPeerThatWritesAndLeavesAtOnceGivesACleanEndOfStream(Security security) throws Exception {
    run(
        () -> {
          Promise<Connection> accepted = new Promise<>(real);
          CountDownLatch ready = new CountDownLatch(1);
          Server server =
              Net.listen(
                  ANY_PORT,
                  security.server(),
                  connection -> {
                    accepted.complete(connection);
                    connection.closed().await();
                  });
          Future<?> peer =
              Threads.inBackground(
                  () -> {
                    try (Socket socket = speaking(security, security.jdkClient(server.port()))) {
                      socket.getOutputStream().write('a');
                      ready.await();
                      socket.getOutputStream().write('b');
                      if (socket instanceof SSLSocket) {
                        socket.setSoLinger(
                            true, 0); // Its close_notify is then followed by a reset.
                      }
                    }
                    return true;
                  });
          assertThat(accepted.await().readExactly(1)).asString().isEqualTo("a");
          ready.countDown();
          peer.get(); // Blocks the loop, so that it finds the bytes and the reset together.
          assertThat(readAll(accepted.await())).asString().isEqualTo("b");
        });
  }

  @ParameterizedTest
  @EnumSource(names = {"TLS_12", "TLS_13"})
  void thePeerMayAskForNewKeysInMidStream(Security security) throws Exception {
    run(
        () -> {
          Server server = Net.listen(ANY_PORT, security.server(), NetFixture::echo);
          Async.toThread(
              () -> {
                try (SSLSocket socket = (SSLSocket) security.jdkClient(server.port())) {
                  for (int size = 5_000; size < 5_006; size++) {
                    if (size % 3 == 0) {
                      socket.startHandshake();
                    }
                    socket.getOutputStream().write(noise(size));
                    assertSameBytes(socket.getInputStream().readNBytes(size), noise(size));
                  }
                }
              });
        });
  }

  @Test
  void aPeerCannotGetPastAPauseByBeginningANewHandshake() throws Exception {
    run(
        () -> {
          Recorder recorder = new Recorder();
          Server server =
              Transports.listen(real, ANY_PORT, small(Security.TLS_12.server()), () -> recorder);
          try (Socket raw = new Socket(LOOPBACK, server.port())) {
            raw.setTcpNoDelay(true);
            SSLSocket socket =
                (SSLSocket)
                    Certificates.client()
                        .getSocketFactory()
                        .createSocket(raw, "localhost", server.port(), true);
            Async.toThread(
                () -> {
                  socket.startHandshake();
                  socket.startHandshake(); // This one sends its hello, and goes on only in a read.
                  socket.getOutputStream().write('a');
                });
            until(() -> recorder.bytes.size() == 1);
            recorder.transport().pauseReading();
            Async.toThread(() -> socket.getOutputStream().write('b'));
            roundTrip(Security.TLS_12);
            assertThat(recorder.bytes).hasToString("a");
            recorder.transport().resumeReading();
            until(() -> recorder.bytes.size() == 2);
          }
        });
  }
}
