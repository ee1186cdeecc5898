package io.dueloop.agent.internal.hook;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Set;

/** A host's disk. Its paths do most of the work, and this has what {@code Files} cannot ask. */
public interface GuestDisk {
  /** The disk's own path with this text. The working directory is the root. */
  Path path(String text);

  /** Whether the path is one of the disk's own. */
  boolean holds(Path path);

  /** Opens a file as a stream does, which no interrupt closes. */
  FileChannel openDescriptor(Path path, Set<OpenOption> options) throws IOException;

  /** The channel of a stream. It shares the descriptor's position, and closes the stream. */
  FileChannel channelOf(FileChannel descriptor, boolean reads, boolean writes, Closeable stream);

  Set<PosixFilePermission> permissions(Path path) throws IOException;

  void setPermissions(Path path, Set<PosixFilePermission> permissions) throws IOException;
}
