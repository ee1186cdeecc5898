package io.dueloop.stress;

import io.dueloop.net.AsyncInput;
import io.dueloop.task.Async;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/** Checks what a task reads, while time-outs keep cancelling its reads. */
final class Expected {
  private Expected() {}

  /** Reads to the end of the stream, which must have exactly these bytes. */
  static void read(AsyncInput input, byte[] expected, String what, Tally tally) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate(ThreadLocalRandom.current().nextInt(5_000, 100_000));
    int total = 0;
    for (int count; (count = readBriefly(input, buffer)) >= 0; total += count) {
      int end = Math.min(total + count, expected.length);
      if (!Arrays.equals(buffer.array(), 0, count, expected, total, end)) {
        throw new AssertionError("The " + what + " differ after " + total + " of them.");
      }
      tally.count(what + " matched", count);
    }
    tally.check(total == expected.length, "the " + what + " were cut short");
  }

  private static int readBriefly(AsyncInput input, ByteBuffer buffer) throws IOException {
    return Async.timeoutOrElse(Impatience.moment(), () -> input.read(buffer.clear()), () -> 0);
  }
}
