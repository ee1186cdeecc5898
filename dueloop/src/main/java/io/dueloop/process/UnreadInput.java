package io.dueloop.process;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import org.jspecify.annotations.Nullable;

/** Counts what is still in the stdin of a child that is being ended. Any thread may use it. */
final class UnreadInput {
  private @Nullable RandomAccessFile pipe;
  private int count;

  /**
   * Keeps the pipe in being while the child dies. The child sees no end of its input until {@link
   * #release}.
   */
  synchronized void hold(Launch launch) {
    long pid = launch.process().pid();
    if (pipe == null && launch.pipeNames().contains(ProcFs.target(pid, 0))) {
      try {
        // For writing too, since that never blocks, whatever the child has put there meanwhile.
        pipe = new RandomAccessFile("/proc/" + pid + "/fd/0", "rw");
      } catch (IOException gone) {
        // The child has ended by itself.
      }
    }
  }

  synchronized void release() {
    if (pipe != null) {
      try (RandomAccessFile held = pipe;
          FileInputStream stream = new FileInputStream(held.getFD())) {
        count = stream.available();
      } catch (IOException e) {
        // It is not the pipe any more.
      }
      pipe = null;
    }
  }

  synchronized int count() {
    return count;
  }
}
