package io.dueloop.net;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.task.Async;
import io.dueloop.task.CancelledError;
import io.dueloop.task.Task;
import io.dueloop.task.TaskGroup;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WriteTest extends NetFixture {
  @ParameterizedTest
  @EnumSource
  void aWriterStallsWhileThePeerDoesNotReadAndFailsWhenItResets(Security security)
      throws Exception {
    run(
        () -> {
          Pair pair = pair(small(security.client()), small(security.server()));
          AtomicLong written = new AtomicLong();
          Task<?> writer = Async.spawn(() -> flood(pair.client(), written));
          untilStalled(written::get);
          assertThat(written.get()).isBetween(64L << 10, 1L << 20);
          pair.server().readExactly(2 << 20);
          untilStalled(written::get);
          assertThat(written.get()).isBetween(2L << 20, 3L << 20);
          pair.server().abort();
          assertThatThrownBy(writer::await).isInstanceOf(IOException.class);
        });
  }

  @Test
  void aLargeWriteFollowsTheSmallOnesBeforeItWhateverItsBufferAndHoweverLittleTheSocketTakes()
      throws Exception {
    run(
        () -> {
          for (NetOptions options : List.of(PLAIN, small(PLAIN))) {
            Pair pair = pair(options, options);
            for (int head : new int[] {1, 16 << 10}) {
              for (int body : new int[] {(16 << 10) + 1, 256 << 10, (256 << 10) + 1, 1 << 20}) {
                byte[] all = noise(head + body);
                ByteBuffer heap = ByteBuffer.wrap(all).position(head);
                ByteBuffer direct = ByteBuffer.allocateDirect(body).put(0, all, head, body);
                for (ByteBuffer rest : List.of(heap.slice().asReadOnlyBuffer(), heap, direct)) {
                  Task<byte[]> received = Async.spawn(() -> pair.server().readExactly(all.length));
                  pair.client().write(ByteBuffer.wrap(all, 0, head));
                  pair.client().write(rest);
                  assertThat(rest.remaining()).isZero();
                  assertSameBytes(received.await(), all);
                }
              }
            }
          }
        });
  }

  @Test
  void aWriterThatNeverHasToWaitStillLetsOthersRun() throws Exception {
    run(
        () -> {
          Pair pair = pair(PLAIN.withHighWaterMark(Integer.MAX_VALUE), PLAIN);
          AtomicLong written = new AtomicLong();
          Task<?> writer = Async.spawn(() -> flood(pair.client(), written));
          Async.yieldNow();
          assertThat(written.get()).isBetween(1L, 1L << 20);
          writer.cancel();
        });
  }

  @ParameterizedTest
  @EnumSource
  void writesOfSeveralTasksGoOutWholeAndInTheOrderOfTheCalls(Security security) throws Exception {
    run(
        () -> {
          Pair pair = pair(small(security.client()), small(security.server()));
          ByteArrayOutputStream expected = new ByteArrayOutputStream();
          Task<byte[]> received = Async.spawn(() -> readAll(pair.server()));
          Random random = new Random(4);
          TaskGroup.run(
              group -> {
                for (int writer = 0; writer < 6; writer++) {
                  group.spawn(
                      () -> {
                        for (int i = 0; i < 30; i++) {
                          byte[] message = noise(random.nextInt(1 << random.nextInt(19)));
                          expected.writeBytes(message);
                          pair.client().write(message);
                          Arrays.fill(message, (byte) 0);
                          yieldTimes(random.nextInt(3));
                        }
                      });
                }
              });
          pair.client().close();
          assertSameBytes(received.await(), expected.toByteArray());
        });
  }

  @Test
  void aWriteThatIsCancelledWhileItWaitsItsTurnSendsNothing() throws Exception {
    run(
        () -> {
          Pair pair = pair(small(PLAIN), small(PLAIN));
          byte[] large = noise(2 << 20);
          Async.spawn(() -> pair.client().write(large));
          Task<?> waiting = Async.spawn(() -> pair.client().write("never"));
          Task<?> last = Async.spawn(() -> pair.client().write("last"));
          Async.yieldNow();
          assertThat(waiting.cancel()).isTrue();
          assertSameBytes(pair.server().readExactly(large.length), large);
          last.await();
          pair.client().close();
          assertThat(readAll(pair.server())).asString().isEqualTo("last");
        });
  }

  @Test
  void writesWithinTheHighWaterMarkThatTimeOutSendNothing() throws Exception {
    run(
        () -> {
          Pair pair = pair(small(PLAIN), small(PLAIN));
          int returned = 0;
          for (int timedOut = 0; timedOut < 3; ) {
            try {
              Async.timeout(ofMillis(5), () -> pair.client().write(new byte[64 << 10]));
              returned++;
            } catch (TimeoutException e) {
              timedOut++;
            }
          }
          pair.client().close();
          assertThat(readAll(pair.server()).length).isEqualTo(returned << 16);
        });
  }

  @Test
  void aLargeWriteOrATransferThatIsCancelledHalfWayFailsTheOutput() throws Exception {
    run(
        () -> {
          for (boolean transfers : new boolean[] {false, true}) {
            Pair pair = pair(small(PLAIN), small(PLAIN));
            Pair source = pair(Security.NONE);
            source.client().write("a part");
            Task<?> begun =
                transfers
                    ? Async.spawn(() -> source.server().transferTo(pair.client()))
                    : Async.spawn(() -> pair.client().write(new byte[2 << 20]));
            pair.server().readExactly(1);
            begun.cancel();
            assertThatThrownBy(begun::await).isInstanceOf(CancelledError.class);
            assertThatThrownBy(() -> pair.client().write("more"))
                .isInstanceOf(IOException.class)
                .hasMessageContaining("was cancelled");
            assertThatThrownBy(() -> readAll(pair.server())).hasMessageContaining("reset");
          }
        });
  }

  @Test
  void aTransferThatIsCancelledBeforeItsFirstByteHarmsNeitherSide() throws Exception {
    run(
        () -> {
          Pair pair = pair(Security.NONE);
          assertThatThrownBy(
                  () -> Async.timeout(ofMillis(1), () -> pair.server().transferTo(pair.server())))
              .isInstanceOf(TimeoutException.class);
          Async.spawn(() -> pair.server().transferTo(pair.server()));
          pair.client().write("echo\n");
          assertThat(pair.client().readLine()).isEqualTo("echo");
        });
  }

  @Test
  void smallWritesCoalesceUntilTheTaskSuspends() throws Exception {
    run(
        () -> {
          try (ServerSocket listener = Security.NONE.jdkServer();
              Connection connection = Net.connect(listener.getLocalSocketAddress());
              Socket peer = listener.accept()) {
            connection.write("a");
            connection.write("b");
            assertThat(peer.getInputStream().available()).isZero();
            Async.yieldNow();
            assertThat(peer.getInputStream().readNBytes(2)).asString().isEqualTo("ab");
          }
        });
  }

  @Test
  void theUnsentLimitSparesTasksWhichAlwaysHeedThePause() throws Exception {
    run(
        () -> {
          Pair pair = pair(small(PLAIN).withHighWaterMark(0).withUnsentLimit(0), small(PLAIN));
          Task<byte[]> received = Async.spawn(() -> readAll(pair.server()));
          for (int i = 0; i < 100; i++) {
            pair.client().write(new byte[16_000]);
            pair.client().write(new byte[17_000]);
          }
          pair.client().close();
          assertThat(received.await().length).isEqualTo(3_300_000);
        });
  }

  @Test
  void writingAfterShutdownOrCloseThrows() throws Exception {
    run(
        () -> {
          Connection connection = pair(Security.NONE).client();
          connection.shutdownOutput();
          assertThatThrownBy(() -> connection.write("x"))
              .isInstanceOf(IOException.class)
              .hasMessageContaining("after shutdownOutput");
          connection.close();
          assertThatThrownBy(() -> connection.write("x"))
              .isInstanceOf(IOException.class)
              .hasMessageContaining("closed");
        });
  }
}
