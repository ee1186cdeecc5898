package io.dueloop.sim.internal.disk;

import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;

/** A host has one process, so a lock never waits: it is granted, or overlaps one of its own. */
final class SimFileLock extends FileLock {
  private final Inode file;

  private SimFileLock(
      SimFileChannel channel, Inode file, long position, long size, boolean shared) {
    super(channel, position, size, shared);
    this.file = file;
  }

  static FileLock acquire(
      SimFileChannel channel, Inode file, long position, long size, boolean shared) {
    FileLock lock =
        new SimFileLock(
            channel,
            file,
            position,
            size == 0 && RunningJdk.LOCKS_ALL_FOR_SIZE_ZERO
                ? Long.MAX_VALUE - Math.max(0, position)
                : size,
            shared);
    if (file.locks.stream().anyMatch(held -> held.overlaps(position, lock.size()))) {
      throw new OverlappingFileLockException();
    }
    file.locks.add(lock);
    return lock;
  }

  @Override
  public boolean isValid() {
    return file.locks.contains(this);
  }

  @Override
  public void release() throws IOException {
    if (!acquiredBy().isOpen()) {
      throw new ClosedChannelException();
    }
    file.locks.remove(this);
  }
}
