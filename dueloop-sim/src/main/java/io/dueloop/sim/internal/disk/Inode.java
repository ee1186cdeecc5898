package io.dueloop.sim.internal.disk;

import java.nio.channels.FileLock;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A file or a directory. Its identity is its file key. */
abstract sealed class Inode permits RegularFile, Directory {
  private static final Set<PosixFilePermission> OF_FILE =
      PosixFilePermissions.fromString("rw-r--r--");
  private static final Set<PosixFilePermission> OF_DIRECTORY =
      PosixFilePermissions.fromString("rwxr-xr-x");

  final long number;
  final List<FileLock> locks = new ArrayList<>(0);
  final FileTime created;
  FileTime modified;
  FileTime accessed;

  /** Only the agent shows them. As for root, they decide nothing but what can be executed. */
  Set<PosixFilePermission> permissions = this instanceof Directory ? OF_DIRECTORY : OF_FILE;

  /** Linux reports a failed write-back once, so the next force succeeds. */
  boolean lastForceFailed;

  /** The name that it was last given or opened by. The root has none. */
  @Nullable Entry place;

  Inode(long number, long nowMillis) {
    this.number = number;
    created = FileTime.fromMillis(nowMillis);
    modified = created;
    accessed = created;
  }

  /** Where it is at present, for the events. */
  String path() {
    if (place == null) {
      return "/";
    }
    StringBuilder path = new StringBuilder();
    for (Entry step = place; step != null; step = step.parent().place) {
      path.insert(0, step.name()).insert(0, '/');
    }
    return path + (place.parent().entries.get(place.name()) == this ? "" : " (deleted)");
  }
}
