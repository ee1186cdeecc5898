package io.dueloop.sim.internal.disk;

import java.io.IOException;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The basic attributes of a path. A read does not set the time of access, as with noatime. */
final class SimAttributeView implements BasicFileAttributeView {
  /** The JDK shares open jars by this, among all hosts and runs. */
  private record Key(Disk disk, long number) {
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Key key && key.disk == disk && key.number == number;
    }

    @Override
    public int hashCode() {
      return Long.hashCode(number);
    }

    @Override
    public String toString() {
      return Long.toString(number);
    }
  }

  private record Snapshot(
      FileTime creationTime,
      FileTime lastModifiedTime,
      FileTime lastAccessTime,
      boolean isDirectory,
      long size,
      Object fileKey)
      implements BasicFileAttributes {
    @Override
    public boolean isRegularFile() {
      return !isDirectory;
    }

    @Override
    public boolean isSymbolicLink() {
      return false;
    }

    @Override
    public boolean isOther() {
      return false;
    }
  }

  private static final Map<String, Function<BasicFileAttributes, Object>> READERS =
      Map.of(
          "creationTime",
          BasicFileAttributes::creationTime,
          "lastModifiedTime",
          BasicFileAttributes::lastModifiedTime,
          "lastAccessTime",
          BasicFileAttributes::lastAccessTime,
          "size",
          BasicFileAttributes::size,
          "fileKey",
          BasicFileAttributes::fileKey,
          "isDirectory",
          BasicFileAttributes::isDirectory,
          "isRegularFile",
          BasicFileAttributes::isRegularFile,
          "isSymbolicLink",
          BasicFileAttributes::isSymbolicLink,
          "isOther",
          BasicFileAttributes::isOther);

  private final SimPath path;

  SimAttributeView(SimPath path) {
    this.path = path;
  }

  @Override
  public String name() {
    return "basic";
  }

  @Override
  public BasicFileAttributes readAttributes() throws IOException {
    Inode inode = path.stat();
    return new Snapshot(
        inode.created,
        inode.modified,
        inode.accessed,
        inode instanceof Directory,
        inode instanceof RegularFile file ? file.size() : 0,
        new Key(path.view.disk, inode.number));
  }

  /** Linux cannot set the time of creation. */
  @Override
  public void setTimes(
      @Nullable FileTime modified, @Nullable FileTime accessed, @Nullable FileTime created)
      throws IOException {
    Inode inode = path.inode();
    if (modified != null) {
      inode.modified = modified;
    }
    if (accessed != null) {
      inode.accessed = accessed;
    }
  }

  Map<String, Object> read(String attributes) throws IOException {
    List<String> wanted = List.of(withoutView(attributes).split(",", -1));
    for (String name : wanted) {
      if (!name.equals("*") && !READERS.containsKey(name)) {
        throw new IllegalArgumentException("'" + name + "' is not a basic attribute.");
      }
    }
    BasicFileAttributes now = readAttributes();
    Map<String, Object> found = new TreeMap<>();
    READERS.forEach((name, reader) -> found.put(name, reader.apply(now)));
    if (!wanted.contains("*")) {
      found.keySet().retainAll(wanted);
    }
    return found;
  }

  void set(String attribute, Object value) throws IOException {
    switch (withoutView(attribute)) {
      case "lastModifiedTime" -> setTimes((FileTime) value, null, null);
      case "lastAccessTime" -> setTimes(null, (FileTime) value, null);
      case "creationTime" -> setTimes(null, null, (FileTime) value);
      default -> throw new IllegalArgumentException("'" + attribute + "' cannot be set.");
    }
  }

  private static String withoutView(String attributes) {
    if (attributes.contains(":") && !attributes.startsWith("basic:")) {
      throw refuse(attributes);
    }
    return attributes.substring(attributes.indexOf(':') + 1);
  }

  static UnsupportedOperationException refuse(String attributes) {
    return Disk.refuse("'" + attributes + "'", "Files have only the basic attributes.");
  }
}
