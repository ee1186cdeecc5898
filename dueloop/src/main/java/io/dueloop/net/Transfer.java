package io.dueloop.net;

import io.dueloop.task.Async;
import io.dueloop.task.Task;
import java.io.IOException;
import java.nio.ByteBuffer;

/** {@link AsyncInput#transferTo}, for any input and output. */
final class Transfer {
  /** The buffer starts small, since many transfers are idle, and grows when a read fills it. */
  private static final int FIRST_BLOCK = 4 << 10;

  private static final int LARGEST_BLOCK = 64 << 10;

  /** The task yields after this many bytes. A short block counts as a first one. */
  private static final int FAIR_SHARE = 256 << 10;

  private Transfer() {}

  static long copy(AsyncInput from, AsyncOutput to) throws IOException {
    Task.current();
    ByteBuffer block = ByteBuffer.allocate(FIRST_BLOCK);
    long total = 0;
    int sinceLastYield = 0;
    for (int count; (count = from.read(block.clear())) >= 0; ) {
      to.write(block.flip());
      total += count;
      if (count == block.capacity() && count < LARGEST_BLOCK) {
        block = ByteBuffer.allocate(4 * count);
      }
      sinceLastYield += Math.max(count, FIRST_BLOCK);
      if (sinceLastYield >= FAIR_SHARE) {
        sinceLastYield = 0;
        Async.yieldNow();
      }
    }
    return total;
  }
}
