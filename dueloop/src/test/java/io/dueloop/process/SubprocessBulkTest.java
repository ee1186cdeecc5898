package io.dueloop.process;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.Poller;
import io.dueloop.TaskThreads;
import io.dueloop.net.AsyncInput;
import io.dueloop.task.Async;
import io.dueloop.task.ReturnWhen;
import io.dueloop.task.Task;
import io.dueloop.testing.OnFastestKind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.nio.channels.SelectableChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An output in bulk, whose pipe passes between its pump and the loop. */
@OnFastestKind
class SubprocessBulkTest extends SubprocessFixture {
  SubprocessBulkTest(TaskThreads threads) {
    super(threads);
  }

  private static ProcessBuilder printing(String script, byte[] bytes, Path directory)
      throws IOException {
    Files.write(directory.resolve("bytes"), bytes);
    return sh(script).directory(directory.toFile());
  }

  private static void readSome(AsyncInput from, ByteBuffer into, SplittableRandom random)
      throws IOException {
    int most = Math.min(into.remaining(), 1 + random.nextInt(1 << random.nextInt(10, 19)));
    if (random.nextBoolean()) {
      into.put(from.readExactly(most));
    } else {
      ByteBuffer part = into.slice(into.position(), most);
      int count = from.read(part);
      assertThat(count).isPositive().isEqualTo(part.position());
      into.position(into.position() + count);
    }
  }

  @Test
  void readsOfAnySizeThatAreCancelledInAnyIterationLoseNothing(@TempDir Path directory)
      throws Exception {
    byte[] bytes = noise(20 << 20);
    ProcessBuilder command = printing("read go; cat bytes", bytes, directory);
    SplittableRandom random = new SplittableRandom(1);
    ByteBuffer read = ByteBuffer.allocate(bytes.length);
    run(
        () -> {
          try (Subprocess child = Subprocess.start(command)) {
            AsyncInput output = askForOutputAndGo(child);
            while (read.hasRemaining()) {
              Task<?> reader = Async.spawn(() -> readSome(output, read, random));
              for (int left = random.nextInt(4); left > 0; left--) {
                Async.yieldNow();
              }
              if (random.nextBoolean()) {
                reader.cancel();
              }
              Async.waitUntil(ReturnWhen.ALL_COMPLETED, List.of(reader));
              if (!reader.isCancelled()) {
                reader.await();
              }
            }
            assertThat(output.readLine()).isNull();
            assertThat(real.stats().channels()).isZero();
          }
        });
    assertThat(Arrays.mismatch(read.array(), bytes)).isEqualTo(-1);
  }

  @Test
  void theLoopStopsPollingASilentChildAndHearsItAgain(@TempDir Path directory) throws Exception {
    byte[] bytes = noise(1 << 20);
    ProcessBuilder command = printing("while read go; do cat bytes; done", bytes, directory);
    run(
        () -> {
          try (Subprocess child = Subprocess.start(command)) {
            for (int round = 0; round < 3; round++) {
              Task<byte[]> reader = Async.spawn(() -> child.stdout().readExactly(bytes.length));
              do {
                Async.sleep(ofMillis(5));
              } while (real.stats().channels() > 0);
              child.stdin().write("go\n");
              assertThat(Arrays.mismatch(reader.await(), bytes)).isEqualTo(-1);
            }
            child.stdin().close();
            assertThat(child.stdout().readLine()).isNull();
          }
        });
  }

  @Test
  void aReaderThatPausesHoldsTheChildUpAndLosesNothing(@TempDir Path directory) throws Exception {
    byte[] bytes = noise(6 << 20);
    ProcessBuilder command = printing("read go; cat bytes", bytes, directory);
    ByteBuffer read = ByteBuffer.allocate(bytes.length);
    run(
        () -> {
          try (Subprocess child = Subprocess.start(command)) {
            AsyncInput output = askForOutputAndGo(child);
            for (int part = 0; part < 2; part++) {
              read.put(output.readExactly(2 << 20));
              while (!aPumpWaitsForRoom()) {
                Async.sleep(ofMillis(5));
              }
              assertThat(child.handle().isAlive()).isTrue();
            }
            read.put(output.readExactly(2 << 20));
          }
        });
    assertThat(Arrays.mismatch(read.array(), bytes)).isEqualTo(-1);
  }

  @Test
  void aReadIntoAReadOnlyBufferConsumesNothing(@TempDir Path directory) throws Exception {
    byte[] bytes = noise(1 << 20);
    ProcessBuilder command = printing("cat bytes", bytes, directory);
    ByteBuffer readOnly = ByteBuffer.allocate(64 << 10).asReadOnlyBuffer();
    ByteBuffer read = ByteBuffer.allocate(bytes.length);
    run(
        () -> {
          try (Subprocess child = Subprocess.start(command)) {
            while (read.hasRemaining()) {
              assertThatThrownBy(() -> child.stdout().read(readOnly))
                  .isInstanceOf(ReadOnlyBufferException.class);
              assertThat(child.stdout().read(read)).isPositive();
            }
          }
        });
    assertThat(Arrays.mismatch(read.array(), bytes)).isEqualTo(-1);
  }

  @Test
  void anotherPollerIsNotGivenThePipe() throws Exception {
    Async.run(
        build(EventLoop.builder().poller(unused -> new RefusingPoller())),
        () -> {
          try (Subprocess child = Subprocess.start(sh("head -c 3000000 /dev/zero"))) {
            assertThat(child.stdout().readExactly(3_000_000)).hasSize(3_000_000);
          }
        });
  }

  /** With no channels, a loop sleeps without its poller. */
  private static final class RefusingPoller implements Poller {
    @Override
    public Registration register(SelectableChannel channel, int ops, IntConsumer onReady) {
      throw new AssertionError("It was given " + channel);
    }

    @Override
    public int channels() {
      return 0;
    }

    @Override
    public boolean poll(long timeoutNanos) {
      return false;
    }

    @Override
    public void wakeUp() {}

    @Override
    public void close() {}
  }
}
