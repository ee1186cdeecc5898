package io.dueloop.agent.internal.host;

import io.dueloop.agent.internal.hook.GuestDisk;
import io.dueloop.sim.internal.disk.SystemCalls;
import io.dueloop.sim.internal.run.Boot;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Set;

/** Joins the hooks to a boot's disk. Neither can see the other's classes. */
record BootDisk(Boot boot) implements GuestDisk {
  @Override
  public Path path(String text) {
    return SystemCalls.path(boot.disk(), text);
  }

  @Override
  public boolean holds(Path path) {
    return path.getFileSystem().provider().equals(boot.disk().getFileSystem().provider());
  }

  @Override
  public FileChannel openDescriptor(Path path, Set<OpenOption> options) throws IOException {
    return SystemCalls.openDescriptor(path, options);
  }

  @Override
  public FileChannel channelOf(
      FileChannel descriptor, boolean reads, boolean writes, Closeable stream) {
    return SystemCalls.channelOf(descriptor, reads, writes, stream);
  }

  @Override
  public Set<PosixFilePermission> permissions(Path path) throws IOException {
    return SystemCalls.permissions(path);
  }

  @Override
  public void setPermissions(Path path, Set<PosixFilePermission> permissions) throws IOException {
    SystemCalls.setPermissions(path, permissions);
  }
}
