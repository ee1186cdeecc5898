package io.dueloop.sim.internal.disk;

import java.io.IOException;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The basic attributes of a path. Reads leave no trace, so the time of access is that of change.
 */
final class SimAttributeView implements BasicFileAttributeView {
  private record Snapshot(
      FileTime creationTime,
      FileTime lastModifiedTime,
      boolean isDirectory,
      long size,
      Object fileKey)
      implements BasicFileAttributes {
    @Override
    public FileTime lastAccessTime() {
      return lastModifiedTime;
    }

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
    Inode inode = path.inode();
    return new Snapshot(
        FileTime.fromMillis(inode.createdMillis),
        FileTime.fromMillis(inode.modifiedMillis),
        inode instanceof Directory,
        inode instanceof RegularFile file ? file.size() : 0,
        inode.number);
  }

  @Override
  public void setTimes(
      @Nullable FileTime modified, @Nullable FileTime accessed, @Nullable FileTime created)
      throws IOException {
    Inode inode = path.inode();
    if (modified != null) {
      inode.modifiedMillis = modified.toMillis();
    }
    if (created != null) {
      inode.createdMillis = created.toMillis();
    }
  }

  Map<String, Object> read(String attributes) throws IOException {
    String[] wanted = withoutView(attributes).split(",", -1);
    BasicFileAttributes now = readAttributes();
    Map<String, Object> all =
        Map.of(
            "creationTime", now.creationTime(),
            "lastModifiedTime", now.lastModifiedTime(),
            "lastAccessTime", now.lastAccessTime(),
            "size", now.size(),
            "fileKey", now.fileKey(),
            "isDirectory", now.isDirectory(),
            "isRegularFile", now.isRegularFile(),
            "isSymbolicLink", now.isSymbolicLink(),
            "isOther", now.isOther());
    Map<String, Object> found = new TreeMap<>();
    for (String name : wanted) {
      if (name.equals("*")) {
        found.putAll(all);
      } else if (all.containsKey(name)) {
        found.put(name, all.get(name));
      } else {
        throw new IllegalArgumentException("'" + name + "' is not a basic attribute.");
      }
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
