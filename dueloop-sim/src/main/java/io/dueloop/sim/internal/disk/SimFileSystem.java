package io.dueloop.sim.internal.disk;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.WatchService;
import java.nio.file.attribute.UserPrincipalLookupService;
import java.nio.file.spi.FileSystemProvider;
import java.util.List;
import java.util.Set;

/** A view of a disk: that of one boot, which ends with it, or that of all visitors. */
final class SimFileSystem extends FileSystem {
  final Disk disk;
  private boolean open = true;

  SimFileSystem(Disk disk) {
    this.disk = disk;
  }

  SimPath root() {
    return new SimPath(this, true, List.of());
  }

  void end() {
    open = false;
  }

  void checkUsable(String path) throws IOException {
    disk.checkCaller();
    if (!open) {
      throw new FileSystemException(
          path,
          null,
          "This path belongs to a boot of '"
              + disk.hostName()
              + "' that has ended. Call host.disk() again");
    }
  }

  @Override
  public FileSystemProvider provider() {
    return disk.provider;
  }

  @Override
  public void close() {
    throw Disk.refuse("FileSystem.close", "It ends with its host's boot.");
  }

  @Override
  public boolean isOpen() {
    return open;
  }

  @Override
  public boolean isReadOnly() {
    return false;
  }

  @Override
  public String getSeparator() {
    return "/";
  }

  @Override
  public Iterable<Path> getRootDirectories() {
    return List.of(root());
  }

  @Override
  public Iterable<FileStore> getFileStores() {
    throw Disk.refuse("getFileStores", "The disk has no capacity to ask for.");
  }

  @Override
  public Set<String> supportedFileAttributeViews() {
    return Set.of("basic");
  }

  @Override
  public Path getPath(String first, String... more) {
    StringBuilder text = new StringBuilder(disk.tempNames.repeatable(first));
    for (String part : more) {
      text.append(text.isEmpty() ? "" : "/").append(part);
    }
    return SimPath.parse(this, text.toString());
  }

  /** The JDK's matchers look only at a path's text, and on Windows expect its separator there. */
  @Override
  public PathMatcher getPathMatcher(String syntaxAndPattern) {
    PathMatcher matcher = FileSystems.getDefault().getPathMatcher(syntaxAndPattern);
    boolean isGlob = syntaxAndPattern.regionMatches(true, 0, "glob:", 0, 5);
    return isGlob && File.separatorChar != '/'
        ? path -> matcher.matches(Path.of(path.toString()))
        : matcher;
  }

  @Override
  public UserPrincipalLookupService getUserPrincipalLookupService() {
    throw Disk.refuse("getUserPrincipalLookupService", "Files have no owners.");
  }

  @Override
  public WatchService newWatchService() {
    throw Disk.refuse("A WatchService", "List the directory on a timer.");
  }
}
