package io.dueloop.agent.internal.hook;

import static io.dueloop.agent.internal.hook.HostFiles.succeeds;
import static io.dueloop.agent.internal.hook.HostFiles.toChange;
import static io.dueloop.agent.internal.hook.HostFiles.toRead;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.File;
import java.io.IOException;
import java.nio.file.AccessMode;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code java.io.File}, in the place of the JDK's {@code java.io.FileSystem}. */
public final class FileHooks {
  private static final int EXISTS = 1;
  private static final int REGULAR = 2;
  private static final int DIRECTORY = 4;
  private static final int HIDDEN = 8;

  private static final int EXECUTE = 1;
  private static final int WRITE = 2;

  private static final int TOTAL_SPACE = 0;
  private static final int LONGEST_NAME = 255;

  private FileHooks() {}

  public static boolean isOnDisk(Object system, File file) {
    return HostFiles.isOnDisk(file.getPath());
  }

  public static String absolute(Object system, File file) {
    return file.isAbsolute() ? file.getPath() : HostFiles.WORKING_DIRECTORY + file.getPath();
  }

  public static String canonical(Object system, String path) {
    return RealFiles.normalize(path);
  }

  public static File temporaryFolder(File real) {
    return Guards.inside() ? new File(HostFiles.TEMPORARY_FOLDER) : real;
  }

  private static @Nullable BasicFileAttributes stat(File file) {
    try {
      return Files.readAttributes(toRead(file.getPath()), BasicFileAttributes.class);
    } catch (IOException missing) {
      return null;
    }
  }

  public static int flags(Object system, File file) {
    BasicFileAttributes found = stat(file);
    return (found == null ? 0 : EXISTS | (found.isDirectory() ? DIRECTORY : REGULAR))
        | (file.getName().startsWith(".") ? HIDDEN : 0);
  }

  public static boolean hasFlags(Object system, File file, int wanted) {
    return (flags(system, file) & wanted) == wanted;
  }

  /** It answers for the real files too where the question is whether they can be written. */
  public static boolean decidesAccess(Object system, File file, int access) {
    return access == WRITE ? Guards.inside() : isOnDisk(system, file);
  }

  public static boolean mayAccess(Object system, File file, int access) {
    AccessMode mode = access == EXECUTE ? AccessMode.EXECUTE : AccessMode.READ;
    return succeeds(
        () -> {
          Path path = toChange(file.getPath());
          path.getFileSystem().provider().checkAccess(path, mode);
        });
  }

  public static long modified(Object system, File file) {
    BasicFileAttributes found = stat(file);
    return found == null ? 0 : found.lastModifiedTime().toMillis();
  }

  public static long length(Object system, File file) {
    BasicFileAttributes found = stat(file);
    return found == null ? 0 : found.size();
  }

  public static boolean setModified(Object system, File file, long millis) {
    return succeeds(
        () -> Files.setLastModifiedTime(toChange(file.getPath()), FileTime.fromMillis(millis)));
  }

  public static boolean setPermission(
      Object system, File file, int access, boolean enable, boolean ownerOnly) {
    String right = access == EXECUTE ? "_EXECUTE" : access == WRITE ? "_WRITE" : "_READ";
    return succeeds(
        () -> {
          Path path = toChange(file.getPath());
          Set<PosixFilePermission> permissions = HostFiles.disk().permissions(path);
          Stream.of(PosixFilePermission.values())
              .filter(each -> each.name().endsWith(ownerOnly ? "OWNER" + right : right))
              .forEach(enable ? permissions::add : permissions::remove);
          HostFiles.disk().setPermissions(path, permissions);
        });
  }

  public static boolean setReadOnly(Object system, File file) {
    return setPermission(system, file, WRITE, false, false);
  }

  public static boolean create(Object system, String name) throws IOException {
    try {
      Files.createFile(toChange(name));
      return true;
    } catch (FileAlreadyExistsException exists) {
      return false;
    } catch (IOException failed) {
      throw new IOException(OpenFile.reason(failed));
    }
  }

  public static boolean createDirectory(Object system, File file) {
    return succeeds(() -> Files.createDirectory(toChange(file.getPath())));
  }

  public static boolean delete(Object system, File file) {
    return succeeds(() -> Files.delete(toChange(file.getPath())));
  }

  public static boolean rename(Object system, File from, File to) {
    return succeeds(
        () -> Files.move(toChange(from.getPath()), toChange(to.getPath()), ATOMIC_MOVE));
  }

  public static String @Nullable [] list(Object system, File folder) {
    if (!isOnDisk(system, folder)) {
      return HostFiles.listReal(folder.getPath());
    }
    try (Stream<Path> entries = Files.list(toRead(folder.getPath()))) {
      return entries.map(entry -> String.valueOf(entry.getFileName())).toArray(String[]::new);
    } catch (IOException failed) {
      return null;
    }
  }

  public static long space(Object system, File file, int kind) {
    return !file.exists() ? 0 : kind == TOTAL_SPACE ? DiskStore.TOTAL : DiskStore.FREE;
  }

  public static int longestName() {
    return LONGEST_NAME;
  }

  private static Set<String> doomed() {
    return Guest.require().own("files to delete on exit", LinkedHashSet::new);
  }

  public static void deleteOnExit(String name) {
    doomed().add(name);
  }

  /** The boot exits in good order, and its shutdown hooks have run. */
  static void exiting() {
    for (String name : new ArrayList<>(doomed()).reversed()) {
      succeeds(() -> Files.delete(toChange(name)));
    }
  }
}
