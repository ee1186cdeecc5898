package io.dueloop.net;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.TaskThreads;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import io.dueloop.testing.OnFastestKind;
import java.io.EOFException;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.NonReadableChannelException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@OnFastestKind
class SendFileTest extends NetFixture {
  /** Far more than the buffers of a {@link #narrow} connection hold. */
  private static final int SIZE = 1 << 20;

  private static final byte[] CONTENT = noise(SIZE);

  @TempDir Path folder;
  private FileChannel file;

  SendFileTest(TaskThreads threads) {
    super(threads);
  }

  @BeforeEach
  void openFile() throws IOException {
    file = FileChannel.open(Files.write(folder.resolve("file"), CONTENT), READ, WRITE);
  }

  @AfterEach
  void closeFile() throws IOException {
    file.close();
  }

  private static Pair narrow(Security security) throws Exception {
    return pair(small(security.client()), small(security.server()));
  }

  /** Returns once the first byte has arrived, and been read. */
  private Task<Long> sendingMidway(Pair pair) throws IOException {
    Task<Long> sending = Async.spawn(() -> pair.client().sendFile(file, 0, SIZE));
    pair.server().readExactly(1);
    assertThat(sending.isDone()).isFalse();
    return sending;
  }

  private static void assertCutShort(Pair pair) {
    assertThat(pair.client().failure()).hasMessageContaining("sendFile had sent");
    assertThatThrownBy(() -> pair.client().write("more")).isInstanceOf(IOException.class);
    assertThatThrownBy(() -> readAll(pair.server())).isInstanceOf(IOException.class);
  }

  private static void assertUnharmed(Pair pair) throws IOException {
    pair.client().write("next\n");
    assertThat(pair.server().readLine()).isEqualTo("next");
  }

  @ParameterizedTest
  @EnumSource
  void aFileGoesInOrderWithWritesAndKeepsItsPosition(Security security) throws Exception {
    run(
        () -> {
          Pair pair = pair(security);
          file.position(500);
          pair.client().write("head");
          assertThat(pair.client().sendFile(file, 0, 700)).isEqualTo(700);
          assertThat(pair.client().sendFile(file, SIZE, 0)).isZero();
          pair.client().write("tail");
          pair.client().close();
          assertThat(pair.server().readExactly(4)).isEqualTo(bytes("head"));
          assertSameBytes(pair.server().readExactly(700), Arrays.copyOf(CONTENT, 700));
          assertThat(readAll(pair.server())).isEqualTo(bytes("tail"));
          assertThat(file.position()).isEqualTo(500);
        });
  }

  @ParameterizedTest
  @EnumSource(names = {"NONE", "TLS_13"})
  void aFileIsNeverMixedWithTheWritesOfOtherTasks(Security security) throws Exception {
    byte[] backlog = noise(400_000);
    run(
        () -> {
          Pair pair = narrow(security);
          Connection client = pair.client();
          Async.spawn(() -> client.write(backlog));
          Async.spawn(() -> client.sendFile(file, 0, SIZE));
          Async.spawn(() -> client.write("between"));
          Async.spawn(() -> client.sendFile(file, 7, SIZE - 7));
          assertSameBytes(pair.server().readExactly(backlog.length), backlog);
          assertSameBytes(pair.server().readExactly(SIZE), CONTENT);
          Async.spawn(() -> client.write("late"));
          assertThat(pair.server().readExactly(7)).isEqualTo(bytes("between"));
          assertSameBytes(
              pair.server().readExactly(SIZE - 7), Arrays.copyOfRange(CONTENT, 7, SIZE));
          assertThat(pair.server().readExactly(4)).isEqualTo(bytes("late"));
        });
  }

  @ParameterizedTest
  @EnumSource(names = {"NONE", "TLS_13"})
  void aFileThatIsUnfitFromTheStartThrowsAndSendsNothing(Security security) throws Exception {
    run(
        () -> {
          Pair pair = pair(security);
          Connection client = pair.client();
          assertThatThrownBy(() -> client.sendFile(file, 1, SIZE)).isInstanceOf(EOFException.class);
          assertThatThrownBy(() -> client.sendFile(file, Long.MAX_VALUE, Long.MAX_VALUE))
              .isInstanceOf(EOFException.class);
          assertThatThrownBy(() -> client.sendFile(file, -1, 1))
              .isInstanceOf(IllegalArgumentException.class);
          assertThatThrownBy(() -> client.sendFile(file, 0, -1))
              .isInstanceOf(IllegalArgumentException.class);
          try (FileChannel writeOnly = FileChannel.open(folder.resolve("file"), WRITE)) {
            assertThatThrownBy(() -> client.sendFile(writeOnly, 0, 1))
                .isInstanceOf(NonReadableChannelException.class);
          }
          file.close();
          assertThatThrownBy(() -> client.sendFile(file, 0, 1))
              .isInstanceOf(ClosedChannelException.class);
          assertUnharmed(pair);
        });
  }

  @ParameterizedTest
  @EnumSource(names = {"NONE", "TLS_13"})
  void aFileThatIsCutMeanwhileThrowsAndFailsTheConnection(Security security) throws Exception {
    run(
        () -> {
          Pair pair = narrow(security);
          Task<Long> sending = sendingMidway(pair);
          file.truncate(SIZE - 1000);
          Task<?> reading = Async.spawn(() -> assertThatThrownBy(() -> readAll(pair.server())));
          assertThatThrownBy(sending::await).isInstanceOf(EOFException.class);
          reading.await();
          assertCutShort(pair);
        });
  }

  @ParameterizedTest
  @EnumSource(names = {"NONE", "TLS_13"})
  void aHandlerReportsAFileClosedByAnotherThreadButNotAPeerThatLeft(Security security)
      throws Exception {
    run(
        () -> {
          List<Task<?>> handlers = new ArrayList<>();
          Server server =
              Net.listen(
                  ANY_PORT,
                  small(security.server()),
                  peer -> {
                    handlers.add(Task.current());
                    peer.sendFile(file, 0, SIZE);
                  });
          Connection leaving = Net.connect(server.address(), small(security.client()));
          leaving.readExactly(1);
          leaving.abort();
          until(handlers.get(0)::isDone);
          yieldTimes(3);
          assertThat(takeFailures()).isEmpty();

          Connection staying = Net.connect(server.address(), small(security.client()));
          staying.readExactly(1);
          Async.toThread(file::close);
          assertThatThrownBy(() -> readAll(staying)).isInstanceOf(IOException.class);
          until(handlers.get(1)::isDone);
          yieldTimes(3);
          assertThat(takeFailures())
              .singleElement()
              .satisfies(
                  failure ->
                      assertThat(failure.error()).isInstanceOf(ClosedChannelException.class));
        });
  }

  @ParameterizedTest
  @EnumSource(names = {"NONE", "TLS_13"})
  void cancellingInAnyIterationSendsNothingOrFailsTheConnection(Security security)
      throws Exception {
    run(
        () -> {
          for (int iterations = 0; iterations < 5; iterations++) {
            Pair pair = narrow(security);
            Task<Long> sending = Async.spawn(() -> pair.client().sendFile(file, 0, SIZE));
            yieldTimes(iterations);
            sending.cancel();
            until(sending::isDone);
            assertThat(sending.isCancelled()).isTrue();
            if (iterations == 0) {
              assertUnharmed(pair);
            } else {
              assertCutShort(pair);
            }
          }
          assertThat(file.isOpen()).isTrue();
        });
  }

  @ParameterizedTest
  @EnumSource(names = {"NONE", "TLS_13"})
  void cancellingBehindEarlierWritesLeavesTheConnectionUnharmed(Security security)
      throws Exception {
    run(
        () -> {
          Pair pair =
              pair(
                  small(security.client()).withHighWaterMark(Integer.MAX_VALUE),
                  small(security.server()));
          pair.client().write(CONTENT);
          Task<Long> sending = Async.spawn(() -> pair.client().sendFile(file, 0, SIZE));
          yieldTimes(5);
          sending.cancel();
          assertSameBytes(pair.server().readExactly(SIZE), CONTENT);
          assertUnharmed(pair);
        });
  }

  @ParameterizedTest
  @EnumSource(names = {"NONE", "TLS_13"})
  void closingMidwayResetsAndWakesThoseWhoWait(Security security) throws Exception {
    run(
        () -> {
          Pair pair = narrow(security);
          Task<Long> sending = sendingMidway(pair);
          real.callSoon(pair.client()::close);
          assertThatThrownBy(() -> pair.client().write("x")).isInstanceOf(IOException.class);
          assertThatThrownBy(sending::await).isInstanceOf(IOException.class);
          assertCutShort(pair);
        });
  }

  @Test
  void throughTlsAFileIsReadOnlyAsThePeerTakesItWhateverTheHighWaterMark() throws Exception {
    run(
        () -> {
          Pair pair =
              pair(
                  small(Security.TLS_13.client()).withHighWaterMark(Integer.MAX_VALUE),
                  small(Security.TLS_13.server()));
          AtomicLong reads = new AtomicLong();
          ForeignFile foreign = new ForeignFile(CONTENT);
          foreign.beforeRead = reads::incrementAndGet;
          Task<Long> sending = Async.spawn(() -> pair.client().sendFile(foreign, 0, SIZE));
          until(() -> reads.get() > 0);
          untilStalled(reads::get);
          assertThat(sending.isDone()).isFalse();
          assertSameBytes(pair.server().readExactly(SIZE), CONTENT);
        });
  }

  @Test
  void aClosingLoopEndsTheSending() throws Exception {
    List<Task<Long>> sending = new ArrayList<>();
    run(() -> sending.add(sendingMidway(narrow(Security.NONE))));
    real.close();
    assertThat(sending.get(0).isCancelled()).isTrue();
    assertThat(file.isOpen()).isTrue();
  }

  @Test
  void aPeerThatResetsBeforeTheTransferFailsTheConnectionAndLosesNoInput() throws Exception {
    try (ServerSocket listener = Security.NONE.jdkServer()) {
      run(
          () -> {
            Connection client = Net.connect(listener.getLocalSocketAddress());
            try (Socket peer = listener.accept()) {
              peer.getOutputStream().write(bytes("refused\n"));
            }
            assertThatThrownBy(
                    () -> {
                      for (int i = 0; i < 100; i++) {
                        client.sendFile(file, 0, SIZE);
                      }
                    })
                .isInstanceOf(IOException.class);
            assertThat(client.failure()).hasMessageNotContaining("sendFile");
            assertThat(client.readLine()).isEqualTo("refused");
          });
    }
  }

  @Test
  void theIdleLimitEndsSendingToAPeerThatDoesNotRead() throws Exception {
    run(
        () -> {
          Pair pair = pair(small(PLAIN).withIdleTimeout(ofMillis(100)), small(PLAIN));
          assertThatThrownBy(() -> pair.client().sendFile(file, 0, SIZE))
              .isInstanceOf(SocketTimeoutException.class);
        });
  }

  @ParameterizedTest
  @EnumSource(names = {"NONE", "TLS_13"})
  void aPendingInterruptDoesNotCloseTheFile(Security security) throws Exception {
    run(
        () -> {
          Pair pair = pair(security);
          Thread.currentThread().interrupt();
          pair.client().sendFile(file, 0, 700);
          assertThat(Thread.interrupted()).isTrue();
          assertThat(file.isOpen()).isTrue();
          assertSameBytes(pair.server().readExactly(700), Arrays.copyOf(CONTENT, 700));
        });
  }

  @Test
  void anyFileChannelCanBeSentAndAnErrorFromItFailsTheConnection() throws Exception {
    run(
        () -> {
          Pair pair = narrow(Security.NONE);
          ForeignFile foreign = new ForeignFile(CONTENT);
          Async.spawn(() -> pair.client().sendFile(foreign, 0, SIZE));
          assertSameBytes(pair.server().readExactly(SIZE), CONTENT);

          AssertionError broken = new AssertionError("broken");
          foreign.beforeRead =
              () ->
                  foreign.beforeRead =
                      () -> {
                        throw broken;
                      };
          assertThatThrownBy(() -> pair.client().sendFile(foreign, 0, SIZE)).isSameAs(broken);
          assertCutShort(pair);
        });
  }

  @Test
  void aFileGoesOverAUnixDomainSocket() throws Exception {
    run(
        () -> {
          UnixDomainSocketAddress address = UnixDomainSocketAddress.of(folder.resolve("s"));
          try (Server server = Net.listen(address, peer -> peer.sendFile(file, 0, SIZE))) {
            assertSameBytes(readAllAndClose(Net.connect(server.address())), CONTENT);
          }
        });
  }

  @Test
  void sendingOutsideATaskOrAfterShutdownThrows() throws Exception {
    List<Connection> made = new ArrayList<>();
    run(
        () -> {
          Connection client = pair(Security.NONE).client();
          made.add(client);
          client.shutdownOutput();
          assertThatThrownBy(() -> client.sendFile(file, 0, 1))
              .hasMessageContaining("sendFile was called after shutdownOutput");
        });
    assertThatThrownBy(() -> made.get(0).sendFile(file, 0, 1))
        .isInstanceOf(IllegalStateException.class);
  }
}
