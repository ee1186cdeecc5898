package io.dueloop.internal.stream;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BlockQueueTest {
  /** Each step of the writer and of the reader has two halves, and the halves come in any order. */
  @ParameterizedTest
  @ValueSource(ints = {1, 300, 20_000, 1_000_000})
  void bytesComeOutAsTheyWentInThoughFillingAndReadingOverlap(int largestWrite) {
    SplittableRandom random = new SplittableRandom(largestWrite);
    byte[] all = new byte[Math.min(40_000 * Math.min(largestWrite, 1_000), 8 << 20)];
    random.nextBytes(all);
    ByteBuffer unwritten = ByteBuffer.wrap(all);
    ByteBuffer read = ByteBuffer.allocate(all.length);
    BlockQueue queue = new BlockQueue();
    ByteBuffer space = null;
    ByteBuffer taken = null;
    while (read.hasRemaining()) {
      boolean writes = random.nextBoolean();
      if (writes && space == null) {
        space = queue.space();
      } else if (writes) {
        int room = Math.min(space.remaining(), unwritten.remaining());
        int count = Math.min(room, 1 + random.nextInt(largestWrite));
        unwritten.get(space.array(), space.arrayOffset() + space.position(), count);
        queue.added(count);
        space = null;
      } else if (taken == null) {
        int before = queue.size();
        taken = queue.take();
        assertThat(taken.hasRemaining()).isEqualTo(before > 0);
        assertThat(queue.size())
            .isEqualTo(unwritten.position() - read.position() - taken.remaining());
      } else {
        read.put(taken);
        taken = null;
      }
    }
    assertThat(read.flip().mismatch(ByteBuffer.wrap(all))).isEqualTo(-1);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 8191, 8192, 8193, 1_000_000})
  void takeAllGivesAllThatWasRead(int size) throws IOException {
    byte[] all = new byte[size];
    new SplittableRandom(size).nextBytes(all);
    InputStream stream = new ByteArrayInputStream(all);
    BlockQueue queue = new BlockQueue();
    for (int count; (count = BlockQueue.read(stream, queue.space())) >= 0; ) {
      queue.added(count);
    }
    assertThat(Arrays.mismatch(queue.takeAll(), all)).isEqualTo(-1);
    assertThat(queue.size()).isZero();
  }
}
