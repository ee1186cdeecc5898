package io.dueloop.process;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.util.SharedThreads;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The outputs of one call of {@link Subprocess#run}. Their pumps' threads collect them, so the loop
 * has nothing to do until the child is over.
 */
final class Capture {
  /** Most outputs are short or empty. */
  private static final int FIRST_BLOCK = 1 << 10;

  private static final int LARGEST_BLOCK = 64 << 10;

  @SuppressWarnings("ArrayRecordComponent") // The arrays are the caller's, and are not compared.
  record Captured(int status, byte[] stdout, byte[] stderr) implements Subprocess.Result {
    @Override
    public String toString() {
      return "status "
          + status
          + ", with "
          + stdout.length
          + " bytes on stdout and "
          + stderr.length
          + " on stderr";
    }
  }

  private final Subprocess child;
  private final int limit;
  private final Consumer<Throwable> onFailure;
  private final AtomicLong total = new AtomicLong();

  /** The exit, and the end of each output. */
  private final AtomicInteger eventsToCome = new AtomicInteger(3);

  private volatile byte @Nullable [] stdout;
  private volatile byte @Nullable [] stderr;

  /** {@code onFailure} runs on a pump's thread, before its output is closed. */
  Capture(Subprocess child, int limit, Consumer<Throwable> onFailure) {
    this.child = child;
    this.limit = limit;
    this.onFailure = onFailure;
  }

  void readOutputsOf(Child source) {
    source.stdout.pumpWith(() -> stdout = collectOrFail(source.stdout));
    source.stderr.pumpWith(() -> stderr = collectOrFail(source.stderr));
  }

  /** The child has exited, or an output has ended. Returns whether that was the last of those. */
  boolean countEvent() {
    return eventsToCome.decrementAndGet() == 0;
  }

  /** Only after the last event, and if nothing has failed. */
  Subprocess.Result result(int status) {
    return new Captured(status, requireNonNull(stdout), requireNonNull(stderr));
  }

  private byte @Nullable [] collectOrFail(ChildOutput from) {
    try {
      return collect(from);
    } catch (Throwable error) {
      from.disown();
      SharedThreads.retryWhileHeapIsFull(() -> onFailure.accept(error));
      return null;
    }
  }

  /** Keeps blocks, since an array that doubles would need three times the limit. */
  private byte[] collect(ChildOutput from) throws IOException {
    List<byte[]> blocks = new ArrayList<>();
    byte[] block = new byte[FIRST_BLOCK];
    int filled = 0;
    for (int count; (count = from.read(block, filled, block.length - filled)) >= 0; ) {
      if (total.addAndGet(count) > limit) {
        throw new IOException(
            "The output of "
                + child
                + " is over the limit of "
                + limit
                + " bytes. Pass a larger outputLimit to Subprocess.run, or read it in parts with Subprocess.start.");
      }
      filled += count;
      if (filled == block.length) {
        blocks.add(block);
        block = new byte[Math.min(4 * filled, LARGEST_BLOCK)];
        filled = 0;
      }
    }
    byte[] last = Arrays.copyOf(block, filled);
    if (blocks.isEmpty()) {
      return last;
    }
    blocks.add(last);
    return join(blocks);
  }

  private static byte[] join(List<byte[]> blocks) {
    ByteBuffer all = ByteBuffer.allocate(blocks.stream().mapToInt(block -> block.length).sum());
    blocks.forEach(all::put);
    return all.array();
  }
}
