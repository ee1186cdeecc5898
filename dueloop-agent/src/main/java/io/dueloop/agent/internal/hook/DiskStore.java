package io.dueloop.agent.internal.hook;

import java.nio.file.FileStore;
import java.nio.file.attribute.FileAttributeView;
import java.nio.file.attribute.FileStoreAttributeView;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What every host's disk says of itself. It has room to spare, even while a fault fills it. */
final class DiskStore extends FileStore {
  static final DiskStore INSTANCE = new DiskStore();
  static final long TOTAL = 1L << 40;
  static final long FREE = TOTAL / 4 * 3;
  private static final int BLOCK = 4096;

  private DiskStore() {}

  @Override
  public String name() {
    return "disk";
  }

  @Override
  public String type() {
    return "dueloop-sim";
  }

  @Override
  public boolean isReadOnly() {
    return false;
  }

  @Override
  public long getTotalSpace() {
    return TOTAL;
  }

  @Override
  public long getUsableSpace() {
    return FREE;
  }

  @Override
  public long getUnallocatedSpace() {
    return FREE;
  }

  @Override
  public long getBlockSize() {
    return BLOCK;
  }

  @Override
  public boolean supportsFileAttributeView(Class<? extends FileAttributeView> type) {
    return type.isAssignableFrom(PosixFileAttributeView.class);
  }

  @Override
  public boolean supportsFileAttributeView(String name) {
    return Set.of("basic", "owner", "posix").contains(name);
  }

  @Override
  public <V extends FileStoreAttributeView> @Nullable V getFileStoreAttributeView(Class<V> type) {
    return null;
  }

  @Override
  public Object getAttribute(String attribute) {
    return switch (attribute) {
      case "totalSpace" -> TOTAL;
      case "usableSpace", "unallocatedSpace" -> FREE;
      default -> throw new UnsupportedOperationException("'" + attribute + "' not recognized");
    };
  }

  @Override
  public String toString() {
    return "/ (disk)";
  }
}
