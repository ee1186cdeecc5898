package io.dueloop.net;

import static java.net.StandardSocketOptions.SO_SNDBUF;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dueloop.TaskThreads;
import io.dueloop.internal.loop.Engine;
import io.dueloop.task.Async;
import io.dueloop.task.TaskGroup;
import io.dueloop.testing.OnFastestKind;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What is left of a connection after its peer has reset it. */
@OnFastestKind
class FailedWriteTest extends NetFixture {
  private final Recorder client = new Recorder();
  private final Recorder server = new Recorder();

  FailedWriteTest(TaskThreads threads) {
    super(threads);
  }

  /** Has the peer send its last bytes and reset, and writes before the loop can read them. */
  private Transport refused(Security security, String lastBytes, boolean paused) throws Exception {
    Server listener = Transports.listen(real, ANY_PORT, security.server(), () -> server);
    Transport transport =
        Transports.connect(real, listener.address(), security.client(), client).await();
    Transport peer = server.transport();
    if (paused) {
      transport.pauseReading();
    }
    peer.write(ByteBuffer.wrap(bytes(lastBytes)));
    resetNow(peer::abort);
    while (!transport.isClosing()) {
      transport.write(ByteBuffer.allocate(1));
    }
    return transport;
  }

  private void resetNow(Runnable abort) {
    abort.run();
    Engine.of(real).releaseClosedChannels();
  }

  @ParameterizedTest
  @EnumSource
  void aReplyIsReadAfterAWriteHasFailedAndThenComesTheFailure(Security security) throws Exception {
    run(
        () -> {
          Pair pair = pair(security);
          pair.server().write("too big\n" + " ".repeat(20_000));
          resetNow(pair.server()::abort);
          assertThatThrownBy(() -> flood(pair.client(), new AtomicLong()))
              .isInstanceOf(IOException.class);
          assertThat(pair.client().readLine()).isEqualTo("too big");
          pair.client().readExactly(20_000);
          assertThatThrownBy(pair.client()::readLine).isInstanceOf(IOException.class);
          pair.client().closed().await();
        });
  }

  /** What a Unix-domain socket has taken has arrived, so the peer's leaving drops none of it. */
  @Test
  void theSocketClosesThoughMoreIsUnreadThanWeReadAhead(@TempDir Path folder) throws Exception {
    byte[] reply = noise(200_000);
    run(
        () -> {
          Server listener =
              Net.listen(
                  UnixDomainSocketAddress.of(folder.resolve("s")),
                  PLAIN.withSocketOption(SO_SNDBUF, 200_000),
                  connection -> connection.write(reply));
          Connection connection = Net.connect(listener.address());
          connection.readExactly(1);
          listener.shutdown(ofSeconds(20));
          assertThatThrownBy(() -> flood(connection, new AtomicLong()))
              .isInstanceOf(IOException.class);
          connection.closed().await();
          assertSameBytes(
              connection.readExactly(reply.length - 1), Arrays.copyOfRange(reply, 1, reply.length));
        });
  }

  @ParameterizedTest
  @EnumSource
  void aProtocolReceivesTheReplyBeforeItIsToldOfTheFailure(Security security) throws Exception {
    run(
        () -> {
          refused(security, "too big", false);
          client.await("closed");
        });
    assertThat(client.bytes).hasToString("too big");
    assertThat(client.events).containsExactly("connected", "closed");
    assertThat(client.failure).isNotNull();
  }

  @ParameterizedTest
  @EnumSource
  void aPausedProtocolGetsTheReplyWhenItResumes(Security security) throws Exception {
    run(
        () -> {
          Transport transport = refused(security, "too big", true);
          roundTrip(Security.NONE);
          assertThat(client.bytes.size()).isZero();
          assertThat(client.events).containsExactly("connected");
          transport.resumeReading();
          client.await("closed");
        });
    assertThat(client.bytes).hasToString("too big");
    assertThat(client.failure).isNotNull();
  }

  @ParameterizedTest
  @EnumSource
  void aPausedProtocolWithNothingToReceiveIsToldAtOnce(Security security) throws Exception {
    run(
        () -> {
          refused(security, "", true);
          Async.timeout(ofSeconds(20), () -> client.await("closed"));
        });
    assertThat(client.failure).isNotNull();
  }

  @Test
  void aProtocolThatNeverResumesIsClosedAtTheCloseLimit() throws Exception {
    run(
        () -> {
          try (ServerSocket listener = Security.NONE.jdkServer()) {
            NetOptions options = PLAIN.withCloseTimeout(ofMillis(20));
            Transport transport =
                Transports.connect(real, listener.getLocalSocketAddress(), options, client).await();
            transport.pauseReading();
            try (Socket peer = listener.accept()) {
              peer.getOutputStream().write('x');
            }
            while (!transport.isClosing()) {
              transport.write(ByteBuffer.allocate(1));
            }
            client.await("closed");
          }
        });
    assertThat(client.failure).isNotNull();
    assertNothingLeft(real);
  }

  @Test
  void eachCallThrowsAnExceptionOfItsOwnWithItsCallersStack() throws Exception {
    run(
        () -> {
          Pair pair = pair(Security.NONE);
          pair.server().abort();
          Throwable error = catchThrowable(() -> readAndQuit(pair.client()));
          assertThat(error).isInstanceOf(SocketException.class);
          assertThat(error.getStackTrace())
              .anyMatch(frame -> frame.getMethodName().equals("readAndQuit"));
          assertThat(error.getSuppressed()).singleElement().isInstanceOf(SocketException.class);
        });
  }

  private static void readAndQuit(Connection connection) throws Exception {
    AutoCloseable session = () -> connection.write("QUIT\n");
    try (session) {
      connection.readLine();
    }
  }

  @Test
  void aHandlerIsNotReportedForAnyOfItsConnectionsExceptionsButIsForItsOwn() throws Exception {
    run(
        () -> {
          Server listener =
              Net.listen(
                  ANY_PORT,
                  connection -> {
                    String mode = connection.readLine();
                    connection.write("ready\n");
                    connection.closed().await();
                    if ("own".equals(mode)) {
                      throw new IOException("own", connection.failure());
                    }
                    TaskGroup.run(
                        group -> {
                          group.spawn(() -> readAndQuit(connection));
                          group.spawn(() -> connection.write("x"));
                        });
                  });
          for (String mode : new String[] {"group", "own"}) {
            Connection connection = Net.connect(listener.address());
            connection.write(mode + "\n");
            connection.readLine();
            connection.abort();
          }
          listener.shutdown(ofSeconds(20));
        });
    assertThat(takeFailures()).map(failure -> failure.error().getMessage()).containsExactly("own");
  }

  @Test
  void anAbortBetweenTwoRunsResetsThePeer() throws Exception {
    try (ServerSocket listener = Security.NONE.jdkServer()) {
      Connection connection = Async.run(real, () -> Net.connect(listener.getLocalSocketAddress()));
      try (Socket peer = listener.accept()) {
        peer.setSoTimeout(10_000);
        connection.abort();
        assertThatThrownBy(peer.getInputStream()::read).isInstanceOf(SocketException.class);
      }
    }
  }

  @Test
  void anAbortInTheLastIterationOfARunResetsThePeer() throws Exception {
    try (ServerSocket listener = Security.NONE.jdkServer()) {
      Connection connection = Async.run(real, () -> Net.connect(listener.getLocalSocketAddress()));
      try (Socket peer = listener.accept()) {
        peer.setSoTimeout(10_000);
        real.callSoon(connection::abort);
        real.runOnce();
        assertThatThrownBy(peer.getInputStream()::read).isInstanceOf(SocketException.class);
      }
    }
  }

  @Test
  void aLastWriteThatThePeerNeverTookIsReportedUnlessTheWriterReadsOn() throws Exception {
    run(
        () -> {
          for (boolean readsOn : new boolean[] {false, true}) {
            Pair pair = pair(small(PLAIN).withHighWaterMark(8 << 20), small(PLAIN));
            pair.client().write(new byte[4 << 20]);
            pair.server().abort();
            if (readsOn) {
              assertThatThrownBy(pair.client()::readLine).isInstanceOf(IOException.class);
            }
            pair.client().close();
            pair.client().closed().await();
            assertThat(takeFailures()).hasSize(readsOn ? 0 : 1);
          }
        });
  }
}
