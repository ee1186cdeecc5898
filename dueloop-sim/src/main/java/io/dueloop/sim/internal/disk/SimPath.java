package io.dueloop.sim.internal.disk;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.ProviderMismatchException;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A path with the syntax of Unix. The working directory is the root. The empty path has no names.
 */
final class SimPath implements Path {
  private static final int LONGEST_NAME = 255;
  private static final int LONGEST_PATH = 4095;

  final SimFileSystem view;
  private final boolean absolute;
  private final List<String> names;
  private final String text;

  SimPath(SimFileSystem view, boolean absolute, List<String> names) {
    this.view = view;
    this.absolute = absolute;
    this.names = names;
    text = (absolute ? "/" : "") + String.join("/", names);
  }

  static SimPath parse(SimFileSystem view, String text) {
    if (text.indexOf('\0') >= 0) {
      throw new InvalidPathException(text, "Nul character not allowed");
    }
    List<String> names = Arrays.stream(text.split("/")).filter(name -> !name.isEmpty()).toList();
    return new SimPath(view, text.startsWith("/"), names);
  }

  static SimPath of(Path path) {
    if (path instanceof SimPath simulated) {
      return simulated;
    }
    throw new ProviderMismatchException(
        "The path '"
            + path
            + "' is not on a simulated disk. Resolve its text against host.disk().");
  }

  /** With the agent, a host's {@code Path.of} names the same files. */
  private SimPath own(Path other) {
    return other.getFileSystem().equals(FileSystems.getDefault()) && view.disk.isCallersDefault()
        ? parse(view, other.toString())
        : of(other);
  }

  /** Follows the path to its last name, which need not exist. The root is named "." in itself. */
  Entry lookUp() throws IOException {
    return lookUp(SimPath::notADirectory);
  }

  private static FileSystemException notADirectory(String path) {
    return new FileSystemException(path, null, "Not a directory");
  }

  /** {@code throughAFile} makes the error for a path that leads through a regular file. */
  private Entry lookUp(Function<String, FileSystemException> throughAFile) throws IOException {
    view.checkUsable(text);
    checkLength(text, LONGEST_PATH);
    Directory root = view.disk.root;
    List<Entry> trail = new ArrayList<>(List.of(new Entry(root, ".", root)));
    for (String name : names) {
      Inode reached = trail.get(trail.size() - 1).inode();
      if (!(reached instanceof Directory directory)) {
        throw reached == null ? new NoSuchFileException(text) : throughAFile.apply(text);
      }
      checkLength(name, LONGEST_NAME);
      if (name.equals("..")) {
        if (trail.size() > 1) {
          trail.remove(trail.size() - 1);
        }
      } else if (!name.equals(".")) {
        trail.add(new Entry(directory, name, directory.entries.get(name)));
      }
    }
    return trail.get(trail.size() - 1);
  }

  private void checkLength(String part, int mostBytes) throws FileSystemException {
    if (part.getBytes(UTF_8).length > mostBytes) {
      throw new FileSystemException(text, null, "File name too long");
    }
  }

  /** Throws unless all but its last name lead to a directory. */
  void lookUpParent() throws IOException {
    checkLength(text, LONGEST_PATH);
    if (!names.isEmpty()
        && new SimPath(view, absolute, names.subList(0, names.size() - 1)).inode()
            instanceof RegularFile) {
      throw notADirectory(text);
    }
  }

  /** Whether its last name is "." or "..", which no call can remove or rename. */
  boolean endsInDots() {
    return !names.isEmpty() && List.of(".", "..").contains(names.get(names.size() - 1));
  }

  /** What it names, which must exist. */
  Inode inode() throws IOException {
    return inode(SimPath::notADirectory);
  }

  /** As {@link #inode()}, with the errors of a call that begins by reading the attributes. */
  Inode stat() throws IOException {
    return RunningJdk.FINDS_NOTHING_BELOW_A_FILE ? inode(NoSuchFileException::new) : inode();
  }

  Directory directory() throws IOException {
    if (inode(NotDirectoryException::new) instanceof Directory directory) {
      return directory;
    }
    throw new NotDirectoryException(text);
  }

  private Inode inode(Function<String, FileSystemException> throughAFile) throws IOException {
    Inode inode = lookUp(throughAFile).inode();
    if (inode == null) {
      throw new NoSuchFileException(text);
    }
    return inode;
  }

  @Override
  public FileSystem getFileSystem() {
    return view;
  }

  @Override
  public boolean isAbsolute() {
    return absolute;
  }

  @Override
  public @Nullable Path getRoot() {
    return absolute ? view.root() : null;
  }

  @Override
  public @Nullable Path getFileName() {
    return getNameCount() == 0 ? null : getName(getNameCount() - 1);
  }

  @Override
  public @Nullable Path getParent() {
    return names.size() > (absolute ? 0 : 1)
        ? new SimPath(view, absolute, names.subList(0, names.size() - 1))
        : null;
  }

  @Override
  public int getNameCount() {
    return text.isEmpty() ? 1 : names.size();
  }

  @Override
  public Path getName(int index) {
    return subpath(index, index + 1);
  }

  @Override
  public Path subpath(int begin, int end) {
    if (begin < 0 || end <= begin || end > getNameCount()) {
      throw new IllegalArgumentException(
          "'" + text + "' has no names from " + begin + " to " + end + ".");
    }
    return text.isEmpty() ? this : new SimPath(view, false, names.subList(begin, end));
  }

  @Override
  public boolean startsWith(Path other) {
    return other instanceof SimPath start && start.absolute == absolute && hasAt(0, start);
  }

  @Override
  public boolean endsWith(Path other) {
    return other instanceof SimPath end
        && (end.absolute ? equals(end) : hasAt(names.size() - end.names.size(), end));
  }

  private boolean hasAt(int index, SimPath part) {
    int end = index + part.names.size();
    return part.view.disk == view.disk
        && part.text.isEmpty() == text.isEmpty()
        && index >= 0
        && end <= names.size()
        && names.subList(index, end).equals(part.names);
  }

  @Override
  public SimPath normalize() {
    List<String> normal = new ArrayList<>();
    for (String name : names) {
      boolean isUp = name.equals("..");
      if (isUp && !normal.isEmpty() && !normal.get(normal.size() - 1).equals("..")) {
        normal.remove(normal.size() - 1);
      } else if (!name.equals(".") && !(isUp && absolute)) {
        normal.add(name);
      }
    }
    return new SimPath(view, absolute, normal);
  }

  @Override
  public Path resolve(String other) {
    return resolve(parse(view, other));
  }

  @Override
  public Path resolve(Path other) {
    SimPath rest = own(other);
    if (rest.absolute) {
      return rest;
    }
    List<String> joined = new ArrayList<>(names);
    joined.addAll(rest.names);
    return new SimPath(view, absolute, joined);
  }

  @Override
  public Path relativize(Path other) {
    SimPath target = own(other);
    List<String> from = normalize().names;
    List<String> to = target.normalize().names;
    int shared = 0;
    while (shared < Math.min(from.size(), to.size()) && from.get(shared).equals(to.get(shared))) {
      shared++;
    }
    if (absolute != target.absolute || from.lastIndexOf("..") >= shared) {
      throw new IllegalArgumentException(
          "No relative path leads from '" + text + "' to '" + other + "'.");
    }
    List<String> way = new ArrayList<>(Collections.nCopies(from.size() - shared, ".."));
    way.addAll(to.subList(shared, to.size()));
    return new SimPath(view, false, way);
  }

  @Override
  public URI toUri() {
    try {
      return new URI(
          view.provider().getScheme(), view.disk.hostName(), toAbsolutePath().text, null, null);
    } catch (URISyntaxException e) {
      throw new IllegalStateException("'" + text + "' makes no URI.", e);
    }
  }

  @Override
  public SimPath toAbsolutePath() {
    return absolute ? this : new SimPath(view, true, names);
  }

  @Override
  public Path toRealPath(LinkOption... options) throws IOException {
    // The C library walks such a path name by name, so only what it leads to has a limit.
    List<String> steps = new ArrayList<>(names);
    steps.subList(0, Math.max(0, steps.size() - 1)).removeIf("."::equals);
    new SimPath(view, absolute, steps).inode();
    return toAbsolutePath().normalize();
  }

  @Override
  public File toFile() {
    if (view.disk.isCallersDefault()) {
      return new File(text);
    }
    throw Disk.refuse(
        "toFile",
        "A java.io.File is on the real disk, but in the host's own code under dueloop-agent."
            + " Use Files or FileChannel.");
  }

  @Override
  public WatchKey register(
      WatchService watcher, WatchEvent.Kind<?>[] events, WatchEvent.Modifier... modifiers) {
    throw Disk.refuse("A WatchService", "List the directory on a timer.");
  }

  @Override
  public int compareTo(Path other) {
    return text.compareTo(((SimPath) other).text);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SimPath path && path.view.disk == view.disk && path.text.equals(text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }
}
