package io.dueloop.agent.internal.hook;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Where a name leads for a host: to its disk, unless it is one of the {@link RealFiles}. */
final class HostFiles {
  static final String WORKING_DIRECTORY = "/";
  static final String TEMPORARY_FOLDER = "/tmp";

  private HostFiles() {}

  static GuestDisk disk() {
    return Guest.require().disk();
  }

  static boolean isOnDisk(String name) {
    return Guards.inside() && !RealFiles.includes(name);
  }

  static Path toRead(String name) {
    return disk().path(name);
  }

  static Path toChange(String name) throws FileSystemException {
    if (RealFiles.includes(name)) {
      throw new FileSystemException(
          name, null, "Read-only file system: a host cannot change the JDK or the class path");
    }
    return toRead(name);
  }

  /** The names in a real folder, in an order that is the same on every machine. */
  static String @Nullable [] listReal(String folder) {
    Preemption.goOutside();
    try {
      String[] names = new File(folder).list();
      if (names != null) {
        Arrays.sort(names);
      }
      return names;
    } finally {
      Preemption.comeBack();
    }
  }

  interface Change {
    void make() throws IOException;
  }

  /** {@code java.io.File} tells only whether a call worked. */
  static boolean succeeds(Change change) {
    try {
      change.make();
      return true;
    } catch (IOException failed) {
      return false;
    }
  }
}
