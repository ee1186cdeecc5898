package io.dueloop.internal.util;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ByteQueueTest {
  private static final int[] SIZES = {1, 100, 9_000, 16 << 10, 40_000, 64 << 10, 70_000, 256 << 10};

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
      if (count == 0 || (random.nextInt(4) == 0 && model.length < 1 << 19)) {
        random.nextBytes(bytes);
        queues[which].reserve(SIZES[random.nextInt(SIZES.length)]);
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

  @Test
  void indexOfFindsWhatAStringWouldAndNothingBeyondTheContents() {
    Random random = new Random(1);
    for (int round = 0; round < 20_000; round++) {
      String stale = nearMisses(random, 80);
      String all = nearMisses(random, 1 + random.nextInt(70));
      String pattern = nearMisses(random, 1 + random.nextInt(3));
      int dropped = random.nextInt(all.length());
      int from = random.nextInt(all.length() - dropped + 1);
      SpareArrays spares = new SpareArrays();
      ByteQueue queue = new ByteQueue();
      if (round % 20 == 0) {
        spares.giveBack(Arrays.copyOf(stale.getBytes(ISO_8859_1), 16 << 10));
        queue.borrowFrom(spares);
        queue.reserve(16 << 10);
      }
      queue.add(ByteBuffer.wrap(all.getBytes(ISO_8859_1)));
      queue.drop(dropped);
      assertThat(queue.indexOf(pattern.getBytes(ISO_8859_1), from))
          .isEqualTo(all.substring(dropped).indexOf(pattern, from));
    }
  }

  /** Bytes that differ by one, or in the high bit, which a search by words could confuse. */
  private static String nearMisses(Random random, int length) {
    char[] choices = {0, 1, 9, 10, 11, 0x7f, 0x80, 0x81, 0x8a, 0x8b, 0xfe, 0xff};
    StringBuilder text = new StringBuilder();
    random.ints(length, 0, choices.length).forEach(choice -> text.append(choices[choice]));
    return text.toString();
  }

  @Test
  void aLoopKeepsOnlyTheLastMebibyteOfArraysThatCameBack() {
    SpareArrays spares = new SpareArrays();
    byte[][] arrays = new byte[10][256 << 10];
    Arrays.stream(arrays).forEach(spares::giveBack);
    for (int i = 9; i > 5; i--) {
      assertThat(spares.borrow(20_000) == arrays[i]).isTrue();
    }
    assertThat(spares.borrow(20_000).length).isEqualTo(32 << 10);
  }
}
