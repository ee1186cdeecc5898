package io.dueloop.net;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.SPARSE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import io.dueloop.net.NetFixture.Pair;
import io.dueloop.net.NetFixture.Security;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import io.dueloop.testing.ChildJvm;
import io.dueloop.testing.OnFastestKind;
import java.io.EOFException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Lengths far beyond a heap of 64 MiB, in a JVM that has no more. */
@Tag("slow")
@OnFastestKind
class SmallHeapTest {
  private final TaskThreads threads;

  SmallHeapTest(TaskThreads threads) {
    this.threads = threads;
  }

  private static String inSmallHeap(Class<?> main, Object... args) throws Exception {
    try (ChildJvm child = new ChildJvm("", List.of("-Xmx64m"), main, args)) {
      return child.finish(0);
    }
  }

  private static EventLoop loopWith(String kind) {
    return EventLoop.builder().taskThreads(TaskThreads.valueOf(kind)).build();
  }

  @Test
  void aGibibyteReachesASlowReaderWhileTimersFire(@TempDir Path folder) throws Exception {
    assertThat(inSmallHeap(HugeFile.class, threads.name(), folder.resolve("file")))
        .contains("received 1073741824");
  }

  @Test
  void readExactlyTakesOnlyTheMemoryOfWhatArrived() throws Exception {
    assertThat(inSmallHeap(HugeLength.class, threads.name())).contains("left: little");
  }

  static final class HugeFile {
    /** The file is a hole, but for the last byte. */
    public static void main(String[] args) throws Exception {
      try (EventLoop loop = loopWith(args[0]);
          FileChannel file = FileChannel.open(Path.of(args[1]), CREATE_NEW, SPARSE, READ, WRITE)) {
        file.write(ByteBuffer.wrap(new byte[] {42}), (1 << 30) - 1);
        Async.run(loop, () -> send(file));
      }
    }

    /** Lateness is counted in bytes, which unlike time does not depend on the machine's load. */
    private static void send(FileChannel file) throws Exception {
      Pair pair = NetFixture.pair(Security.NONE);
      AtomicLong received = new AtomicLong();
      Task<?> reader = Async.spawn(() -> readSlowly(pair.server(), received));
      Task<?> sender =
          Async.spawn(
              () -> {
                try (Connection client = pair.client()) {
                  client.sendFile(file, 0, file.size());
                }
              });
      while (!reader.isDone()) {
        long before = received.get();
        Async.sleep(Duration.ofNanos(1));
        assertThat(received.get() - before).as("bytes moved past a due timer").isLessThan(1 << 20);
      }
      sender.await();
      reader.await();
      System.out.println("received " + received);
    }

    private static void readSlowly(Connection from, AtomicLong received) throws Exception {
      ByteBuffer block = ByteBuffer.allocate(256 << 10);
      byte last = 0;
      long nextPause = 0;
      for (int count; (count = from.read(block.clear())) >= 0; ) {
        last = block.get(count - 1);
        if (received.addAndGet(count) > nextPause) {
          Async.sleep(ofMillis(nextPause == 0 ? 300 : 5));
          nextPause += 32 << 20;
        }
      }
      assertThat(last).isEqualTo((byte) 42);
    }
  }

  static final class HugeLength {
    public static void main(String[] args) throws Exception {
      try (EventLoop loop = loopWith(args[0])) {
        Async.run(
            loop,
            () -> {
              Pair pair = NetFixture.pair(Security.NONE);
              pair.client().write("little\n");
              pair.client().close();
              assertThatThrownBy(() -> pair.server().readExactly(64 << 20))
                  .isInstanceOf(EOFException.class);
              System.out.println("left: " + pair.server().readLine());
            });
      }
    }
  }
}
