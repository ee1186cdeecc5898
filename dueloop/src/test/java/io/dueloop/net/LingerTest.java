package io.dueloop.net;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import io.dueloop.LoopFailure;
import io.dueloop.task.Async;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Closing while the peer is still sending, or has yet to read. */
class LingerTest extends NetFixture {
  private static void refuse(Connection connection) throws IOException {
    connection.readLine();
    connection.write("refused\n");
    connection.close();
  }

  @ParameterizedTest
  @EnumSource(names = {"NONE", "TLS_13"})
  void aLastReplyReachesAPeerThatSendsItsWholeRequestBeforeItReads(Security security)
      throws Exception {
    run(
        () -> {
          Pair pair = pair(security);
          pair.client().write("header\nthe start of the body");
          refuse(pair.server());
          pair.client().write(new byte[8 << 20]);
          assertThat(readAll(pair.client())).asString().isEqualTo("refused\n");
          pair.client().close();
          pair.server().closed().await();
          assertThat(pair.server().failure()).isNull();
        });
  }

  /** A Unix-domain socket delivers within the write, so the clock cannot jump past a byte. */
  @ParameterizedTest
  @CsvSource({"'', 0, 1000", "unread, 0, 1000", "unread, 3, 3100", "unread, 100, 5000"})
  void aCloseAfterAWriteLingersUntilASilentSecondOrTheCloseLimit(
      String unread, int laterBytes, int closedAt, @TempDir Path folder) throws Exception {
    clock.waitBeforeJump(ofMillis(1));
    inTask(
        () -> {
          Server server =
              Net.listen(
                  UnixDomainSocketAddress.of(folder.resolve("s")),
                  PLAIN.withCloseTimeout(ofSeconds(5)),
                  connection -> {
                    refuse(connection);
                    connection.closed().await();
                    note("closed with " + connection.failure());
                  });
          Connection client = Net.connect(server.address());
          client.write("header\n" + unread);
          assertThat(readAll(client)).asString().isEqualTo("refused\n");
          server.stopAccepting();
          for (int i = 0; i < laterBytes && log.isEmpty(); i++) {
            Async.sleep(ofMillis(700));
            client.write("x");
          }
          server.closed().await();
        });
    assertThat(log).containsExactly("closed with null@" + closedAt);
  }

  /** The pause is in virtual time, and far longer than the second of silence. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aByteThatComesLongAfterTheCloseDoesNotDestroyTheReply(boolean halfClosesFirst)
      throws Exception {
    byte[] reply = noise(300_000);
    NetOptions options = PLAIN.withSocketOption(StandardSocketOptions.SO_SNDBUF, 1 << 20);
    clock.waitBeforeJump(ofMillis(100));
    inTask(
        () -> {
          Server server =
              Net.listen(
                  ANY_PORT,
                  options,
                  peer -> {
                    peer.write(reply);
                    if (halfClosesFirst) {
                      peer.shutdownOutput();
                    }
                  });
          try (Socket slow = new Socket(LOOPBACK, server.port())) {
            Async.sleep(ofSeconds(20));
            slow.getOutputStream().write('x');
            assertSameBytes(Async.toThread(slow.getInputStream()::readAllBytes), reply);
          }
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void whatAClosingLoopCannotSendIsCountedAndTheRestArrives(boolean closes) throws Exception {
    byte[] data = noise(16 << 20);
    try (ServerSocket listener = Security.NONE.jdkServer()) {
      run(
          () -> {
            Connection out =
                Net.connect(listener.getLocalSocketAddress(), PLAIN.withHighWaterMark(data.length));
            out.write(data);
            if (closes) {
              out.close();
            }
          });
      assertThat(real.close(ofMillis(50))).isFalse();
      try (Socket peer = listener.accept()) {
        byte[] arrived = peer.getInputStream().readAllBytes();
        assertSameBytes(arrived, Arrays.copyOf(data, arrived.length));
        assertThat(takeFailures())
            .singleElement()
            .extracting(LoopFailure::message, STRING)
            .contains((data.length - arrived.length) + " bytes", ":" + listener.getLocalPort());
      }
    }
  }

  @Test
  void aClientThatAbandonsADownloadDoesNotGoOnDiscardingIt() throws Exception {
    run(
        () -> {
          Pair pair = pair(small(PLAIN), small(PLAIN));
          AtomicLong written = new AtomicLong();
          pair.client().write("get\n");
          pair.client().close();
          assertThatThrownBy(() -> flood(pair.server(), written)).isInstanceOf(IOException.class);
          assertThat(written.get()).isLessThan(2 << 20);
        });
  }

  @Test
  void aResetThatDestroysWhatTheKernelHeldIsReported() throws Exception {
    try (ServerSocket listener = Security.NONE.jdkServer()) {
      inTask(
          () -> {
            Connection out =
                Net.connect(
                    listener.getLocalSocketAddress(),
                    PLAIN.withSocketOption(StandardSocketOptions.SO_SNDBUF, 1 << 20));
            out.write(new byte[300_000]);
            out.close();
            Async.sleep(ofSeconds(1));
            try (Socket peer = listener.accept()) {
              peer.setSoLinger(true, 0);
            }
            out.closed().await();
          });
    }
    assertThat(takeFailures())
        .singleElement()
        .extracting(LoopFailure::message, STRING)
        .contains("were lost");
  }
}
