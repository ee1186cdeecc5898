package io.dueloop.sim.internal.disk;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.AccessMode;
import java.nio.file.CopyOption;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.FileSystemException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotLinkException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileAttributeView;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.spi.FileSystemProvider;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;

/**
 * The operations of {@code Files}, with the results and exceptions that they have on Linux. Each
 * disk has a provider of its own, so the JDK copies between two hosts as between any file systems.
 */
final class SimFileSystemProvider extends FileSystemProvider {
  private static final String NO_LINKS = "Copy or move the file.";
  private static final String NO_URIS = "Get paths from host.disk().";

  @Override
  public String getScheme() {
    return "dueloop-sim";
  }

  @Override
  public SeekableByteChannel newByteChannel(
      Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes)
      throws IOException {
    return newFileChannel(path, options, attributes);
  }

  @Override
  public FileChannel newFileChannel(
      Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes)
      throws IOException {
    refuseAny(attributes);
    return open(path, options, true);
  }

  /** As the JDK's own streams of files, this one ignores interrupts. */
  @Override
  public InputStream newInputStream(Path path, OpenOption... options) throws IOException {
    Set<OpenOption> chosen = Set.copyOf(List.of(options));
    if (chosen.contains(WRITE) || chosen.contains(APPEND)) {
      throw new UnsupportedOperationException("An input stream takes neither WRITE nor APPEND.");
    }
    return Channels.newInputStream(open(path, chosen, false));
  }

  @Override
  public OutputStream newOutputStream(Path path, OpenOption... options) throws IOException {
    Set<OpenOption> chosen =
        new HashSet<>(options.length == 0 ? List.of(CREATE, TRUNCATE_EXISTING) : List.of(options));
    if (chosen.contains(READ)) {
      throw new IllegalArgumentException("An output stream does not take READ.");
    }
    chosen.add(WRITE);
    return Channels.newOutputStream(open(path, chosen, false));
  }

  private interface Change {
    void make() throws IOException;
  }

  private static void atomically(Path path, Change change) throws IOException {
    SimPath.of(path)
        .view
        .disk
        .atomically(
            () -> {
              change.make();
              return path;
            });
  }

  FileChannel open(Path path, Set<? extends OpenOption> options, boolean interruptible)
      throws IOException {
    return SimPath.of(path).view.disk.atomically(() -> openNow(path, options, interruptible));
  }

  private FileChannel openNow(Path path, Set<? extends OpenOption> options, boolean interruptible)
      throws IOException {
    checkOptions(options);
    SimPath file = SimPath.of(path);
    file.view.disk.beforeOpen(path.toString());
    boolean writes = options.contains(WRITE) || options.contains(APPEND);
    Inode inode = writes ? openForWriting(file, options) : file.inode();
    if (inode instanceof RegularFile) {
      file.lookUp().notePlace(); // After a loss of power, it may have two names.
    }
    if (options.contains(DELETE_ON_CLOSE) && inode instanceof RegularFile) {
      delete(file); // At once, as the JDK does on Unix.
    }
    SimFileChannel channel = new SimFileChannel(file, inode, options, interruptible);
    file.view.disk.opened(channel);
    return channel;
  }

  private static void checkOptions(Set<? extends OpenOption> options) {
    for (OpenOption option : options) {
      if (!(option instanceof StandardOpenOption || option instanceof LinkOption)) {
        throw Disk.refuse("The option " + option, "Use those of StandardOpenOption.");
      }
    }
    if (options.contains(APPEND)
        && (options.contains(READ) || options.contains(TRUNCATE_EXISTING))) {
      throw new IllegalArgumentException("APPEND goes with neither READ nor TRUNCATE_EXISTING.");
    }
  }

  private static void refuseAny(FileAttribute<?>[] attributes) {
    if (attributes.length > 0) {
      throw SimAttributeView.refuse(attributes[0].name());
    }
  }

  private static RegularFile openForWriting(SimPath path, Set<? extends OpenOption> options)
      throws IOException {
    Disk disk = path.view.disk;
    if (options.contains(CREATE_NEW) && path.endsWith(".")) {
      throw new FileAlreadyExistsException(path.toString());
    }
    Entry entry = path.lookUp();
    if (entry.inode() == null) {
      if (!options.contains(CREATE) && !options.contains(CREATE_NEW)) {
        throw new NoSuchFileException(path.toString());
      }
      RegularFile file = disk.newFile();
      disk.create(entry.with(file), path.toString());
      return file;
    }
    if (options.contains(CREATE_NEW)) {
      throw new FileAlreadyExistsException(path.toString());
    }
    if (!(entry.inode() instanceof RegularFile file)) {
      throw new FileSystemException(path.toString(), null, "Is a directory");
    }
    if (options.contains(TRUNCATE_EXISTING)) {
      disk.truncate(file, 0);
    }
    return file;
  }

  @Override
  public DirectoryStream<Path> newDirectoryStream(
      Path path, DirectoryStream.Filter<? super Path> filter) throws IOException {
    SimPath listed = SimPath.of(path);
    return new SimDirectoryStream(listed, listed.directory(), filter);
  }

  @Override
  public void createDirectory(Path path, FileAttribute<?>... attributes) throws IOException {
    refuseAny(attributes);
    Disk disk = SimPath.of(path).view.disk;
    Entry entry = SimPath.of(path).lookUp();
    if (entry.inode() != null) {
      throw new FileAlreadyExistsException(path.toString());
    }
    atomically(path, () -> disk.create(entry.with(disk.newDirectory()), path.toString()));
  }

  @Override
  public void delete(Path path) throws IOException {
    SimPath doomed = SimPath.of(path);
    checkRemovable(doomed, doomed.inode());
    atomically(path, () -> doomed.view.disk.delete(doomed.lookUp(), path.toString()));
  }

  private static void checkRemovable(SimPath path, Inode inode) throws IOException {
    if (path.endsWith(".")) {
      throw new FileSystemException(path.toString(), null, "Invalid argument");
    }
    if (inode instanceof Directory directory && !directory.entries.isEmpty()) {
      throw new DirectoryNotEmptyException(path.toString());
    }
    if (inode == path.view.disk.root) {
      throw new FileSystemException(path.toString(), null, "The root directory cannot be removed");
    }
  }

  @Override
  public void copy(Path source, Path target, CopyOption... options) throws IOException {
    atomically(target, () -> copyNow(source, target, options));
  }

  private void copyNow(Path source, Path target, CopyOption... options) throws IOException {
    List<CopyOption> chosen = List.of(options);
    if (chosen.contains(ATOMIC_MOVE)) {
      throw new UnsupportedOperationException("ATOMIC_MOVE is no option of a copy.");
    }
    Inode original = SimPath.of(source).stat();
    SimPath to = SimPath.of(target);
    if (original == to.lookUp().inode()) {
      return;
    }
    makeRoom(to, chosen);
    if (original instanceof RegularFile file) {
      RegularFile copy = openForWriting(to, Set.of(CREATE_NEW));
      byte[] bytes = file.contents();
      int done = 0;
      do {
        done += to.view.disk.write(copy, done, Arrays.copyOfRange(bytes, done, bytes.length));
      } while (done < bytes.length);
    } else {
      createDirectory(to);
    }
    if (chosen.contains(COPY_ATTRIBUTES)) {
      attributesOf(to).setTimes(original.modified, original.accessed, null);
    }
  }

  /** Without ATOMIC_MOVE, the JDK deletes the target first, and a crash can come in between. */
  @Override
  public void move(Path source, Path target, CopyOption... options) throws IOException {
    atomically(target, () -> moveNow(source, target, options));
  }

  private void moveNow(Path source, Path target, CopyOption... options) throws IOException {
    List<CopyOption> chosen = List.of(options);
    if (chosen.contains(COPY_ATTRIBUTES)) {
      throw new UnsupportedOperationException("COPY_ATTRIBUTES is no option of a move.");
    }
    SimPath from = SimPath.of(source);
    SimPath to = SimPath.of(target);
    boolean atomic = chosen.contains(ATOMIC_MOVE);
    if (atomic) {
      checkRenamable(from, to);
    }
    Inode moved = atomic ? from.inode() : from.stat();
    Inode replaced = to.lookUp().inode();
    if (moved == replaced) {
      return;
    }
    if (!atomic) {
      makeRoom(to, chosen);
      checkRenamable(from, to);
    } else if (replaced != null) {
      checkReplaceable(from, to);
    }
    if (to.toAbsolutePath().normalize().startsWith(from.toRealPath())) {
      throw new FileSystemException(
          from.toString(), to.toString(), "A directory cannot move into itself");
    }
    from.view.disk.rename(from.lookUp(), to.lookUp(), from + " to " + to);
  }

  /** The kernel finds both directories before it looks at either name. */
  private static void checkRenamable(SimPath from, SimPath to) throws IOException {
    from.lookUpParent();
    to.lookUpParent();
    if (from.endsInDots() || to.endsInDots()) {
      throw new FileSystemException(from.toString(), to.toString(), "Device or resource busy");
    }
  }

  private static void checkReplaceable(SimPath from, SimPath to) throws IOException {
    Inode replaced = to.inode();
    if (from.inode().getClass() != replaced.getClass()) {
      throw new FileSystemException(
          from.toString(),
          to.toString(),
          replaced instanceof Directory ? "Is a directory" : "Not a directory");
    }
    if (replaced instanceof Directory directory && !directory.entries.isEmpty()) {
      throw new FileSystemException(from.toString(), to.toString(), "Directory not empty");
    }
  }

  private void makeRoom(SimPath target, List<CopyOption> options) throws IOException {
    if (target.lookUp().inode() != null) {
      if (!options.contains(REPLACE_EXISTING)) {
        throw new FileAlreadyExistsException(target.toString());
      }
      delete(target);
    }
  }

  @Override
  public boolean isSameFile(Path path, Path other) throws IOException {
    return path.equals(other)
        || (other instanceof SimPath simulated && SimPath.of(path).inode() == simulated.inode());
  }

  @Override
  public boolean isHidden(Path path) {
    Path name = path.getFileName();
    return name != null && name.toString().startsWith(".");
  }

  @Override
  public void checkAccess(Path path, AccessMode... modes) throws IOException {
    if (SimPath.of(path).stat() instanceof RegularFile file
        && !file.permissions.contains(PosixFilePermission.OWNER_EXECUTE)
        && List.of(modes).contains(AccessMode.EXECUTE)) {
      throw new AccessDeniedException(path.toString());
    }
  }

  @Override
  public <V extends FileAttributeView> @Nullable V getFileAttributeView(
      Path path, Class<V> type, LinkOption... options) {
    return type == BasicFileAttributeView.class ? type.cast(attributesOf(path)) : null;
  }

  @Override
  public <A extends BasicFileAttributes> A readAttributes(
      Path path, Class<A> type, LinkOption... options) throws IOException {
    if (type != BasicFileAttributes.class) {
      throw SimAttributeView.refuse(type.getSimpleName());
    }
    return type.cast(attributesOf(path).readAttributes());
  }

  @Override
  public Map<String, Object> readAttributes(Path path, String attributes, LinkOption... options)
      throws IOException {
    return attributesOf(path).read(attributes);
  }

  @Override
  public void setAttribute(Path path, String attribute, Object value, LinkOption... options)
      throws IOException {
    attributesOf(path).set(attribute, value);
  }

  private static SimAttributeView attributesOf(Path path) {
    return new SimAttributeView(SimPath.of(path));
  }

  @Override
  public AsynchronousFileChannel newAsynchronousFileChannel(
      Path path,
      Set<? extends OpenOption> options,
      ExecutorService executor,
      FileAttribute<?>... attributes) {
    throw Disk.refuse("AsynchronousFileChannel", "Use a FileChannel in Async.toThread.");
  }

  @Override
  public void createSymbolicLink(Path link, Path target, FileAttribute<?>... attributes) {
    throw Disk.refuse("createSymbolicLink", NO_LINKS);
  }

  @Override
  public void createLink(Path link, Path existing) {
    throw Disk.refuse("createLink", NO_LINKS);
  }

  @Override
  public Path readSymbolicLink(Path link) throws IOException {
    SimPath.of(link).inode();
    throw new NotLinkException(link.toString());
  }

  @Override
  public FileStore getFileStore(Path path) {
    throw Disk.refuse("getFileStore", "The disk has no capacity to ask for.");
  }

  @Override
  public FileSystem newFileSystem(URI uri, Map<String, ?> environment) {
    throw Disk.refuse("newFileSystem", NO_URIS);
  }

  @Override
  public FileSystem getFileSystem(URI uri) {
    throw Disk.refuse("getFileSystem(URI)", NO_URIS);
  }

  @Override
  public Path getPath(URI uri) {
    throw Disk.refuse("getPath(URI)", NO_URIS);
  }
}
