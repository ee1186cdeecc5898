package io.dueloop.agent.internal.hook;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.GroupPrincipal;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.UserPrincipal;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The attributes of a file on a host's disk. All belongs to root, whom no permission stops. */
record PosixView(GuestDisk disk, Path path) implements PosixFileAttributeView {
  private record Principal(String getName) implements GroupPrincipal {
    @Override
    public String toString() {
      return getName;
    }
  }

  private static final Principal ROOT = new Principal("root");

  private record Snapshot(
      FileTime creationTime,
      FileTime lastModifiedTime,
      FileTime lastAccessTime,
      boolean isDirectory,
      boolean isRegularFile,
      boolean isSymbolicLink,
      boolean isOther,
      long size,
      Object fileKey,
      UserPrincipal owner,
      GroupPrincipal group,
      Set<PosixFilePermission> permissions)
      implements PosixFileAttributes {}

  @Override
  public String name() {
    return "posix";
  }

  private BasicFileAttributeView basic() {
    return Files.getFileAttributeView(path, BasicFileAttributeView.class);
  }

  @Override
  public PosixFileAttributes readAttributes() throws IOException {
    BasicFileAttributes basic = basic().readAttributes();
    return new Snapshot(
        basic.creationTime(),
        basic.lastModifiedTime(),
        basic.lastAccessTime(),
        basic.isDirectory(),
        basic.isRegularFile(),
        basic.isSymbolicLink(),
        basic.isOther(),
        basic.size(),
        basic.fileKey(),
        ROOT,
        ROOT,
        disk.permissions(path));
  }

  @Override
  public void setTimes(
      @Nullable FileTime modified, @Nullable FileTime accessed, @Nullable FileTime created)
      throws IOException {
    basic().setTimes(modified, accessed, created);
  }

  @Override
  public void setPermissions(Set<PosixFilePermission> permissions) throws IOException {
    disk.setPermissions(path, permissions);
  }

  @Override
  public UserPrincipal getOwner() throws IOException {
    return readAttributes().owner();
  }

  @Override
  public void setOwner(UserPrincipal owner) throws IOException {
    if (!getOwner().equals(owner)) {
      throw RealFileGuards.refuse("Giving a file to " + owner, "A host has one user.");
    }
  }

  @Override
  public void setGroup(GroupPrincipal group) throws IOException {
    setOwner(group);
  }
}
