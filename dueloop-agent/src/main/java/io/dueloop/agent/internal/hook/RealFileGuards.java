package io.dueloop.agent.internal.hook;

import static java.util.Objects.requireNonNull;

import java.nio.channels.FileChannel;
import java.nio.file.Path;
import sun.nio.ch.FileChannelImpl;

/** Refuses whatever of a host's would reach a real file, and no other hook has led to its disk. */
public final class RealFileGuards {
  /** The bits of {@code open}'s flags that ask for more than reading. */
  private static final int WRITING = 3;

  private static final String USE_THE_DISK =
      "Use Files or FileChannel, which reach the host's disk.";

  private RealFileGuards() {}

  static RuntimeException refuse(String what, String cure) {
    return Refusals.record(requireNonNull(Strand.current()), what, cure);
  }

  public static void reach(Path path) {
    if (Guards.inside() && !RealFiles.includes(path.toString())) {
      throw refuse("The real file " + path, USE_THE_DISK);
    }
  }

  public static void open(Path path, int flags) {
    if ((flags & WRITING) != 0) {
      call();
    }
  }

  public static void call() {
    if (Guards.inside()) {
      throw refuse("This call of the real file system", USE_THE_DISK);
    }
  }

  public static void write() {
    if (Guards.inside()) {
      throw refuse(
          "A real file that was opened for writing outside the host",
          "Open it in the host's own code, or log to System.out.");
    }
  }

  public static void transfer(Object source, long position, long count, Object target) {
    if (target instanceof FileChannelImpl) {
      write();
    }
  }

  public static void map(Object channel, FileChannel.MapMode mode) {
    if (!FileChannel.MapMode.READ_ONLY.equals(mode)) {
      write();
    }
  }

  public static void watch() {
    if (Guards.inside()) {
      throw refuse("A WatchService", "List the directory on a timer.");
    }
  }
}
