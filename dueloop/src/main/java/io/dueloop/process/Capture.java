package io.dueloop.process;

import io.dueloop.internal.stream.Rethrown;
import io.dueloop.internal.util.Sneaky;
import io.dueloop.net.AsyncInput;
import io.dueloop.task.TaskGroup;
import io.dueloop.task.TaskGroupException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * One call of {@link Subprocess#run}: it feeds the child, and reads both of its outputs at once.
 */
final class Capture {
  private static final int BLOCK = 16 << 10;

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
  private long total;

  Capture(Subprocess child, int limit) {
    this.child = child;
    this.limit = limit;
  }

  Subprocess.Result run() throws IOException {
    List<byte[]> stdout = new ArrayList<>();
    List<byte[]> stderr = new ArrayList<>();
    try {
      TaskGroup.run(
          group -> {
            group.spawn("stdout of " + child, () -> collect(child.stdout(), stdout));
            group.spawn("stderr of " + child, () -> collect(child.stderr(), stderr));
          });
    } catch (TaskGroupException failed) {
      Throwable first = failed.failures().get(0);
      throw Sneaky.<IOException>rethrow(
          first instanceof IOException e ? Rethrown.copyOf(e) : first);
    }
    return new Captured(child.waitFor(), join(stdout), join(stderr));
  }

  /** Keeps blocks, since an array that doubles would need three times the limit. */
  private void collect(AsyncInput from, List<byte[]> blocks) throws IOException {
    ByteBuffer block = ByteBuffer.allocate(BLOCK);
    for (int count; (count = from.read(block)) >= 0; ) {
      total += count;
      if (total > limit) {
        throw new IOException(
            "The output of "
                + child
                + " is over the limit of "
                + limit
                + " bytes. Pass a larger outputLimit to Subprocess.run, or read it in parts with Subprocess.start.");
      }
      if (!block.hasRemaining()) {
        blocks.add(block.array());
        block = ByteBuffer.allocate(BLOCK);
      }
    }
    blocks.add(Arrays.copyOf(block.array(), block.position()));
  }

  private static byte[] join(List<byte[]> blocks) {
    ByteBuffer all = ByteBuffer.allocate(blocks.stream().mapToInt(block -> block.length).sum());
    blocks.forEach(all::put);
    return all.array();
  }
}
