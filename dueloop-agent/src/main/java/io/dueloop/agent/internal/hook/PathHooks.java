package io.dueloop.agent.internal.hook;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.FileChannel;
import java.nio.file.AccessMode;
import java.nio.file.CopyOption;
import java.nio.file.DirectoryStream;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.ProviderMismatchException;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileAttributeView;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The default file system. Its paths stay as they are, and each call of its provider goes to the
 * path with the same text on the host's disk.
 */
public final class PathHooks {
  private static final FileSystem DEFAULT = FileSystems.getDefault();
  private static final String PERMISSIONS = "posix:permissions";

  private PathHooks() {}

  private static boolean isDefault(Path path) {
    return DEFAULT.equals(path.getFileSystem());
  }

  private static String text(Path path) {
    if (!isDefault(path) && !HostFiles.disk().holds(path)) {
      throw new ProviderMismatchException();
    }
    return path.toString();
  }

  private static Path toRead(Path path) {
    return HostFiles.toRead(text(path));
  }

  private static Path toChange(Path path) throws IOException {
    return HostFiles.toChange(text(path));
  }

  public static boolean leadsToDisk(Path path) {
    return Guards.inside() && isDefault(path) && !RealFiles.includes(path.toString());
  }

  public static boolean isOnDisk(Object provider, Path path) {
    return leadsToDisk(path);
  }

  public static boolean isEitherOnDisk(Object provider, Path path, Path other) {
    return leadsToDisk(path) || leadsToDisk(other);
  }

  /** Whether one is a path of {@code SimHost.disk()}, and the other leads to the same disk. */
  public static boolean shareTheDisk(Path path, Path other) {
    return (leadsToDisk(path) && HostFiles.disk().holds(other))
        || (leadsToDisk(other) && HostFiles.disk().holds(path));
  }

  public static boolean opensOnDisk(Object provider, Path path, Set<?> options) {
    return Guards.inside()
        && (leadsToDisk(path)
            || Stream.of(WRITE, APPEND, DELETE_ON_CLOSE).anyMatch(options::contains));
  }

  public static boolean decidesAccess(Object provider, Path path, AccessMode[] modes) {
    return Guards.inside() && (leadsToDisk(path) || List.of(modes).contains(AccessMode.WRITE));
  }

  public static byte[] workingDirectory() {
    return new byte[] {'/'};
  }

  public static Path temporaryFolder(Path real) {
    return Guards.inside() ? DEFAULT.getPath(HostFiles.TEMPORARY_FOLDER) : real;
  }

  /** It follows no link among the real files, which might lead to where a host cannot read. */
  public static Path realPath(Path path) throws IOException {
    if (leadsToDisk(path)) {
      return DEFAULT.getPath(toRead(path).toRealPath().toString());
    }
    DEFAULT.provider().checkAccess(path);
    return path.normalize();
  }

  public static URI uri(Path path) throws URISyntaxException {
    String text = path.toAbsolutePath().toString();
    String end = !text.endsWith("/") && Files.isDirectory(path) ? "/" : "";
    return new URI(new URI("file", "", text + end, null, null).toASCIIString());
  }

  public static FileChannel open(
      Object provider, Path path, Set<? extends OpenOption> options, FileAttribute<?>[] attributes)
      throws IOException {
    Path file = toChange(path);
    boolean isNew = attributes.length > 0 && !Files.exists(file);
    FileChannel channel = FileChannel.open(file, options);
    if (isNew) {
      setAll(path, attributes);
    }
    return channel;
  }

  private static void setAll(Path path, FileAttribute<?>[] attributes) throws IOException {
    for (FileAttribute<?> attribute : attributes) {
      if (Files.exists(path)) { // DELETE_ON_CLOSE, or another thread, may have taken its name.
        Files.setAttribute(path, attribute.name(), attribute.value());
      }
    }
  }

  public static InputStream input(Object provider, Path path, OpenOption[] options)
      throws IOException {
    return Files.newInputStream(toRead(path), options);
  }

  public static OutputStream output(Object provider, Path path, OpenOption[] options)
      throws IOException {
    return Files.newOutputStream(toRead(path), options);
  }

  @SuppressWarnings("DoNotCallSuggester") // Only rewritten code calls it.
  public static AsynchronousFileChannel openAsynchronous() {
    throw RealFileGuards.refuse("AsynchronousFileChannel", "Use a FileChannel on a thread.");
  }

  @SuppressWarnings("DoNotCallSuggester") // Only rewritten code calls it.
  public static void link() {
    throw RealFileGuards.refuse("A link to a file", "Copy or move the file.");
  }

  public static Path readLink(Object provider, Path path) throws IOException {
    return Files.readSymbolicLink(toRead(path));
  }

  public static void createDirectory(Object provider, Path path, FileAttribute<?>[] attributes)
      throws IOException {
    Files.createDirectory(toChange(path));
    setAll(path, attributes);
  }

  public static boolean delete(Object provider, Path path, boolean mustExist) throws IOException {
    if (!mustExist) {
      return Files.deleteIfExists(toChange(path));
    }
    Files.delete(toChange(path));
    return true;
  }

  public static void copy(Object provider, Path from, Path to, CopyOption[] options)
      throws IOException {
    Path target = toChange(to);
    if (!RealFiles.includes(text(from))) {
      Files.copy(toRead(from), target, options);
      return;
    }
    if (List.of(options).contains(REPLACE_EXISTING)) {
      Files.deleteIfExists(target);
    }
    if (Files.isDirectory(from)) {
      Files.createDirectory(target);
    } else {
      try (InputStream real = Files.newInputStream(from)) {
        Files.copy(real, target);
      }
    }
  }

  public static void move(Object provider, Path from, Path to, CopyOption[] options)
      throws IOException {
    rename(from, to, options);
  }

  public static void rename(Path from, Path to, CopyOption[] options) throws IOException {
    Files.move(toChange(from), toChange(to), options);
  }

  @SuppressWarnings("StreamResourceLeak") // A listing of the simulated disk holds nothing open.
  public static DirectoryStream<Path> list(
      Object provider, Path folder, DirectoryStream.Filter<? super Path> filter)
      throws IOException {
    if (leadsToDisk(folder)) {
      Stream<Path> entries = Files.list(toRead(folder));
      return new Listing(folder, entries.map(entry -> String.valueOf(entry.getFileName())), filter);
    }
    String[] names = HostFiles.listReal(text(folder));
    if (names == null) {
      throw Files.exists(folder)
          ? new NotDirectoryException(text(folder))
          : new NoSuchFileException(text(folder));
    }
    return new Listing(folder, Stream.of(names), filter);
  }

  public static void checkAccess(Object provider, Path path, AccessMode[] modes)
      throws IOException {
    Path file = toChange(path);
    file.getFileSystem().provider().checkAccess(file, modes);
  }

  public static boolean exists(Object provider, Path path) {
    return leadsToDisk(path) && Files.exists(toRead(path));
  }

  public static boolean isExecutable(Object provider, Path path) {
    return Files.isExecutable(toRead(path));
  }

  public static boolean isSameFile(Object provider, Path path, Path other) throws IOException {
    return path.equals(other)
        || (leadsToDisk(path)
            && (leadsToDisk(other) || HostFiles.disk().holds(other))
            && Files.isSameFile(toRead(path), toRead(other)));
  }

  public static FileStore store(Object provider, Path path) throws IOException {
    DEFAULT.provider().checkAccess(path);
    return DiskStore.INSTANCE;
  }

  public static Iterable<FileStore> stores() {
    return List.of(DiskStore.INSTANCE);
  }

  public static @Nullable FileAttributeView view(Object provider, Path path, Class<?> type) {
    if (type == BasicFileAttributeView.class) {
      return Files.getFileAttributeView(toRead(path), BasicFileAttributeView.class);
    }
    return type.isAssignableFrom(PosixFileAttributeView.class) ? posix(path) : null;
  }

  private static PosixView posix(Path path) {
    return new PosixView(HostFiles.disk(), toRead(path));
  }

  public static @Nullable BasicFileAttributes attributesIfExists(
      Object provider, Path path, Class<? extends BasicFileAttributes> type) throws IOException {
    try {
      return Files.readAttributes(path, type);
    } catch (NoSuchFileException missing) {
      return null;
    }
  }

  public static Map<String, Object> attributes(Object provider, Path path, String names)
      throws IOException {
    if (!names.startsWith("posix:")) {
      return Files.readAttributes(toRead(path), names);
    }
    PosixFileAttributes posix = posix(path).readAttributes();
    Map<String, Object> found = new TreeMap<>(Files.readAttributes(toRead(path), "*"));
    found.put("permissions", posix.permissions());
    found.put("owner", posix.owner());
    found.put("group", posix.group());
    List<String> wanted = List.of(names.substring("posix:".length()).split(",", -1));
    if (!wanted.contains("*")) {
      found.keySet().retainAll(wanted);
    }
    return found;
  }

  @SuppressWarnings("unchecked") // As the JDK's.
  public static void setAttribute(Object provider, Path path, String name, Object value)
      throws IOException {
    if (name.equals(PERMISSIONS) || name.equals("unix:permissions")) {
      posix(path).setPermissions((Set<PosixFilePermission>) value);
    } else {
      Files.setAttribute(toRead(path), name, value);
    }
  }
}
