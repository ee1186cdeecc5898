package io.dueloop.sim.internal.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.EnumSet;
import java.util.Set;

/** What the agent needs of a disk, beyond {@code Files}, to put it behind {@code java.io}. */
public final class SystemCalls {
  private static final String TEMPORARY = "tmp";

  private SystemCalls() {}

  /**
   * {@code /tmp} and {@code /dev/null} are there once a program names them, so a new disk lists as
   * empty.
   */
  public static Path path(Path root, String text) {
    SimFileSystem view = SimPath.of(root).view;
    SimPath path = SimPath.parse(view, text);
    if (path.startsWith(root.resolve(TEMPORARY))) {
      view.disk.provideFolder(TEMPORARY);
    } else if (path.startsWith("/dev")) {
      view.disk.provideNullDevice();
    }
    return path;
  }

  public static FileChannel openDescriptor(Path path, Set<OpenOption> options) throws IOException {
    return SimPath.of(path).view.disk.provider.open(path, options, false);
  }

  public static FileChannel channelOf(
      FileChannel descriptor, boolean reads, boolean writes, Closeable stream) {
    return new SimFileChannel((SimFileChannel) descriptor, reads, writes, stream);
  }

  public static Set<PosixFilePermission> permissions(Path path) throws IOException {
    Set<PosixFilePermission> copy = EnumSet.noneOf(PosixFilePermission.class);
    copy.addAll(SimPath.of(path).stat().permissions);
    return copy;
  }

  public static void setPermissions(Path path, Set<PosixFilePermission> permissions)
      throws IOException {
    SimPath.of(path).inode().permissions = Set.copyOf(permissions);
  }
}
