package io.dueloop.agent.internal.hook;

import java.io.Closeable;
import java.io.FileDescriptor;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.NonReadableChannelException;
import java.nio.channels.NonWritableChannelException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import jdk.internal.misc.Unsafe;
import org.jspecify.annotations.Nullable;

/**
 * What a {@code FileDescriptor} stands for on a host's disk. It is first in the descriptor's list
 * of what to close. The descriptor's number stays -1, so no native call can use it.
 */
final class OpenFile implements Closeable {
  private static final Unsafe UNSAFE = Unsafe.getUnsafe();
  private static final long TO_CLOSE =
      UNSAFE.objectFieldOffset(FileDescriptor.class, "otherParents");
  private static final String WRONG_MODE = "Bad file descriptor";

  private final GuestDisk disk;
  private final FileChannel descriptor;

  private OpenFile(GuestDisk disk, FileChannel descriptor) {
    this.disk = disk;
    this.descriptor = descriptor;
  }

  static void open(Closeable stream, FileDescriptor fd, String name, Set<OpenOption> options)
      throws FileNotFoundException {
    try {
      Path path = HostFiles.toChange(name);
      if (name.isEmpty()) {
        throw new NoSuchFileException(name);
      }
      if (Files.isDirectory(path)) {
        throw new IOException("Is a directory");
      }
      GuestDisk disk = HostFiles.disk();
      OpenFile file = new OpenFile(disk, disk.openDescriptor(path, options));
      UNSAFE.putReference(fd, TO_CLOSE, new ArrayList<>(List.of(file, stream)));
    } catch (IOException failed) {
      throw new FileNotFoundException(name + " (" + reason(failed) + ")");
    }
  }

  /** Null for a real one. */
  static @Nullable OpenFile of(@Nullable FileDescriptor fd) {
    return fd != null
            && UNSAFE.getReference(fd, TO_CLOSE) instanceof List<?> toClose
            && !toClose.isEmpty()
            && toClose.get(0) instanceof OpenFile file
        ? file
        : null;
  }

  /** The C library's words for it. */
  static @Nullable String reason(IOException error) {
    if (error instanceof NoSuchFileException) {
      return "No such file or directory";
    }
    return error instanceof FileSystemException named ? named.getReason() : error.getMessage();
  }

  boolean isOpen() {
    return descriptor.isOpen();
  }

  FileChannel descriptor() throws IOException {
    if (!isOpen()) {
      throw new IOException("Stream Closed");
    }
    return descriptor;
  }

  FileChannel channel(boolean reads, boolean writes, Closeable stream) {
    return disk.channelOf(descriptor, reads, writes, stream);
  }

  int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  int read(byte[] bytes, int offset, int length) throws IOException {
    ByteBuffer into = ByteBuffer.wrap(bytes, offset, length);
    try {
      return length == 0 ? 0 : descriptor().read(into);
    } catch (NonReadableChannelException wrongMode) {
      throw new IOException(WRONG_MODE);
    }
  }

  void write(byte[] bytes, int offset, int length) throws IOException {
    ByteBuffer from = ByteBuffer.wrap(bytes, offset, length);
    try {
      while (from.hasRemaining()) {
        descriptor().write(from);
      }
    } catch (NonWritableChannelException wrongMode) {
      throw new IOException(WRONG_MODE);
    }
  }

  void setLength(long length) throws IOException {
    try {
      boolean grows = length > descriptor().size();
      descriptor.truncate(length); // It moves the position back, even if the file is shorter.
      if (grows) {
        descriptor.write(ByteBuffer.allocate(1), length - 1);
      }
    } catch (NonWritableChannelException | IllegalArgumentException wrong) {
      throw new IOException("Invalid argument");
    }
  }

  @Override
  public void close() throws IOException {
    descriptor.close();
  }
}
