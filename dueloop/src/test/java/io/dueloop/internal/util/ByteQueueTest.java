package io.dueloop.internal.util;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ByteQueueTest {
  private static final int[] SIZES = {1, 100, 16 << 10, 40_000, 64 << 10, 70_000};

  @Test
  void queuesThatShareArraysNeverSeeEachOthersBytesNorChangeWhatWasTaken() {
    Random random = new Random(1);
    SpareArrays spares = new SpareArrays();
    ByteQueue[] queues = {new ByteQueue(), new ByteQueue(), new ByteQueue()};
    byte[][] models = new byte[queues.length][0];
    List<byte[]> taken = new ArrayList<>();
    List<byte[]> expected = new ArrayList<>();
    Arrays.stream(queues).forEach(queue -> queue.borrowFrom(spares));
    for (int step = 0; step < 1_000; step++) {
      int which = random.nextInt(queues.length);
      byte[] model = models[which];
      byte[] bytes = new byte[SIZES[random.nextInt(SIZES.length)]];
      int count = Math.min(bytes.length, model.length);
      if (count == 0 || random.nextInt(4) == 0) {
        random.nextBytes(bytes);
        queues[which].add(ByteBuffer.wrap(bytes));
        models[which] =
            ByteBuffer.allocate(model.length + bytes.length).put(model).put(bytes).array();
        continue;
      }
      taken.add(
          random.nextBoolean()
              ? queues[which].take(count)
              : Arrays.copyOf(bytes, queues[which].moveTo(ByteBuffer.wrap(bytes))));
      expected.add(Arrays.copyOf(model, count));
      models[which] = Arrays.copyOfRange(model, count, model.length);
    }
    assertThat(taken).hasSizeGreaterThan(400);
    assertThat(Arrays.deepEquals(taken.toArray(), expected.toArray())).isTrue();
  }
}
