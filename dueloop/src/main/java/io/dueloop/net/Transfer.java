package io.dueloop.net;

import io.dueloop.internal.stream.Sink;
import io.dueloop.internal.stream.StreamOutput;
import io.dueloop.internal.wait.Awaits;
import io.dueloop.task.Async;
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
    Awaits.requireTask();
    ByteBuffer block = ByteBuffer.allocate(FIRST_BLOCK);
    long total = 0;
    int sinceLastYield = 0;
    try {
      for (int count; (count = from.read(block.clear())) >= 0; ) {
        total += count;
        to.write(block.flip());
        if (count == block.capacity() && count < LARGEST_BLOCK) {
          block = ByteBuffer.allocate(4 * count);
        }
        sinceLastYield += Math.max(count, FIRST_BLOCK);
        if (sinceLastYield >= FAIR_SHARE) {
          sinceLastYield = 0;
          Async.yieldNow();
        }
      }
    } catch (Throwable error) {
      if (total > 0) {
        cutShort(
            to, "transferTo had read " + total + " bytes when " + StreamOutput.why(error), error);
      }
      throw error;
    }
    return total;
  }

  private static void cutShort(AsyncOutput output, String what, Throwable cause) {
    if (output instanceof StreamConnection connection) {
      StreamOutput.cutShort(connection.stream, what, cause);
    } else if (output instanceof Sink sink) {
      StreamOutput.cutShort(sink, what, cause);
    } else {
      try {
        output.abort();
      } catch (RuntimeException e) {
        cause.addSuppressed(e);
      }
    }
  }
}
