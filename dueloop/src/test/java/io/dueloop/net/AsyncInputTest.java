package io.dueloop.net;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.TaskThreads;
import io.dueloop.internal.util.Sneaky;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import io.dueloop.testing.OnFastestKind;
import io.dueloop.testing.Threads;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@OnFastestKind
class AsyncInputTest extends NetFixture {
  AsyncInputTest(TaskThreads threads) {
    super(threads);
  }

  /** A user's output, which never suspends. */
  private static final class Collector implements AsyncOutput {
    final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    @Override
    public void write(ByteBuffer data) {
      byte[] block = new byte[data.remaining()];
      data.get(block);
      bytes.writeBytes(block);
    }

    @Override
    public void flush() {}

    @Override
    public void shutdownOutput() {}

    @Override
    public void close() {}
  }

  /** Zeros without end. */
  private static final class Endless extends InputStream {
    final AtomicLong given = new AtomicLong();
    final AtomicLong closes = new AtomicLong();
    private volatile Thread reader;

    /** Waits until the thread that reads it waits for room, and the loop makes none. */
    void untilHeldUp() throws Exception {
      long before;
      do {
        until(() -> reader.getState() == Thread.State.WAITING);
        before = given.get();
        roundTrip(Security.NONE);
      } while (reader.getState() != Thread.State.WAITING || given.get() != before);
    }

    @Override
    public int read() {
      given.incrementAndGet();
      return 0;
    }

    @Override
    public int read(byte[] into, int offset, int length) {
      reader = Thread.currentThread();
      given.addAndGet(length);
      return length;
    }

    @Override
    public void close() {
      closes.incrementAndGet();
    }
  }

  @Test
  void aBlockingStreamIsReadInEveryWay() throws Exception {
    inTask(
        () -> {
          try (AsyncInput input =
              AsyncInput.from(new ByteArrayInputStream(bytes("één\r\ntwo::abcrest")))) {
            assertThat(input.readLine()).isEqualTo("één");
            assertThat(input.readUntil(bytes("::"))).isEqualTo(bytes("two"));
            assertThatThrownBy(() -> input.readExactly(8)).isInstanceOf(EOFException.class);
            assertThat(input.readExactly(3)).isEqualTo(bytes("abc"));
            assertThat(input.read(ByteBuffer.allocate(9))).isEqualTo(4);
            assertThat(input.readLine()).isNull();
          }
        });
  }

  @Test
  void readingAheadIsBoundedAndTheLoopClosesTheStreamOnce() throws Exception {
    Endless endless = new Endless();
    run(
        () -> {
          AsyncInput input = AsyncInput.from(endless);
          input.readExactly(1);
          endless.untilHeldUp();
          assertThat(endless.given.get()).isLessThan(400 << 10);
          assertThatThrownBy(input::readLine)
              .isInstanceOf(LineTooLongException.class)
              .hasMessageContaining("8388608");
        });
    real.close();
    Threads.waitUntil(() -> endless.closes.get() > 0);
    assertThat(endless.closes).hasValue(1);
  }

  @Test
  void aReaderThatIsSlowerThanItsStreamStillLetsOthersRun() throws Exception {
    Endless endless = new Endless();
    run(
        () -> {
          try (AsyncInput input = AsyncInput.from(endless)) {
            input.readExactly(1);
            Task<?> other = Async.spawn(() -> {});
            ByteBuffer block = ByteBuffer.allocate(1 << 20);
            for (long total = 1; !other.isDone(); total += input.read(block.clear())) {
              assertThat(total).isLessThan(1 << 20);
              long read = total;
              Threads.waitUntil(() -> endless.given.get() >= read + (64 << 10));
            }
          }
        });
  }

  @Test
  void aCancelledReadLosesNothingAndCloseWakesAReader() throws Exception {
    try (ServerSocket listener = Security.NONE.jdkServer();
        Socket near = Security.NONE.jdkClient(listener.getLocalPort());
        Socket far = listener.accept()) {
      run(
          () -> {
            AsyncInput input = AsyncInput.from(near.getInputStream());
            far.getOutputStream().write(bytes("ha"));
            assertThatThrownBy(() -> Async.timeout(ofMillis(20), input::readLine))
                .isInstanceOf(TimeoutException.class);
            far.getOutputStream().write(bytes("lf\n"));
            assertThat(input.readLine()).isEqualTo("half");
            real.callSoon(input::close);
            assertThatThrownBy(input::readLine).hasMessage("The input is closed.");
            until(near::isClosed);
          });
    }
  }

  @Test
  void whatTheStreamThrowsComesAfterItsBytes() throws Exception {
    for (Throwable failure : List.of(new IOException("disk"), new AssertionError("bug"))) {
      InputStream failing =
          new InputStream() {
            @Override
            public int read() throws IOException {
              throw Sneaky.<IOException>rethrow(failure);
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
              return read();
            }
          };
      run(
          () -> {
            AsyncInput input =
                AsyncInput.from(
                    new SequenceInputStream(new ByteArrayInputStream(bytes("one\n")), failing));
            assertThat(input.readLine()).isEqualTo("one");
            assertThatThrownBy(input::readLine)
                .isInstanceOf(IOException.class)
                .cause()
                .isSameAs(failure);
          });
    }
  }

  @ParameterizedTest
  @EnumSource
  void transferToCarriesAStreamThroughAConnectionToAUsersOutput(Security security)
      throws Exception {
    byte[] data = noise(3_000_000);
    run(
        () -> {
          Pair pair = pair(security);
          Collector collector = new Collector();
          Task<Long> received = Async.spawn(() -> pair.server().transferTo(collector));
          assertThat(AsyncInput.from(new ByteArrayInputStream(data)).transferTo(pair.client()))
              .isEqualTo(data.length);
          pair.client().close();
          assertThat(received.await()).isEqualTo(data.length);
          assertSameBytes(collector.bytes.toByteArray(), data);
        });
  }

  @Test
  void transferToGoesNoFasterThanItsReader() throws Exception {
    Endless endless = new Endless();
    run(
        () -> {
          Pair pair = pair(small(PLAIN), small(PLAIN));
          Task<Long> transfer =
              Async.spawn(() -> AsyncInput.from(endless).transferTo(pair.client()));
          pair.server().readExactly(1);
          endless.untilHeldUp();
          assertThat(endless.given.get()).isLessThan(2 << 20);
          pair.server().abort();
          assertThatThrownBy(transfer::await).isInstanceOf(IOException.class);
        });
  }

  @Test
  void transferToLetsOthersRunThoughNeitherSideWaits() throws Exception {
    run(
        () -> {
          AsyncInput input = AsyncInput.from(new Endless());
          assertThatThrownBy(input::readLine)
              .isInstanceOf(LineTooLongException.class); // 8 MiB are ready now.
          Collector collector = new Collector();
          Task<Long> transfer = Async.spawn(() -> input.transferTo(collector));
          Async.yieldNow();
          assertThat(collector.bytes.size()).isBetween(1, 512 << 10);
          transfer.cancel();
        });
  }
}
