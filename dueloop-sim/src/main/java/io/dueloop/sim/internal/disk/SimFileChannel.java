package io.dueloop.sim.internal.disk;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.DSYNC;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.NonReadableChannelException;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.OpenOption;
import java.util.Arrays;
import java.util.Objects;
import java.util.Set;

/** An open file, or a directory that is open to be forced. No write is short. */
final class SimFileChannel extends FileChannel {
  private static final int TRANSFER_BYTES = 64 << 10;

  private final SimFileSystem view;
  private final Disk disk;
  private final String path;
  private final Inode inode;
  private final boolean readable;
  private final boolean writable;
  private final boolean appends;
  private final boolean forcesEachWrite;
  private long cursor;

  SimFileChannel(SimPath path, Inode inode, Set<? extends OpenOption> options) {
    this.view = path.view;
    this.disk = view.disk;
    this.path = path.toString();
    this.inode = inode;
    appends = options.contains(APPEND);
    writable = appends || options.contains(WRITE);
    readable = !writable || options.contains(READ);
    forcesEachWrite = options.contains(SYNC) || options.contains(DSYNC);
  }

  private void checkOpen() throws IOException {
    disk.checkCaller();
    if (!isOpen() || !view.isOpen()) {
      throw new ClosedChannelException();
    }
  }

  private RegularFile forReading() throws IOException {
    checkOpen();
    if (!readable) {
      throw new NonReadableChannelException();
    }
    if (inode instanceof RegularFile file) {
      return file;
    }
    throw new IOException("Is a directory");
  }

  private RegularFile forWriting() throws IOException {
    checkOpen();
    if (!writable) {
      throw new NonWritableChannelException();
    }
    return (RegularFile) inode;
  }

  private static void checkNotNegative(long value, String name) {
    if (value < 0) {
      throw new IllegalArgumentException("The " + name + " is negative: " + value + ".");
    }
  }

  @Override
  public int read(ByteBuffer into) throws IOException {
    int count = read(into, cursor);
    cursor += Math.max(count, 0);
    return count;
  }

  @Override
  public int read(ByteBuffer into, long position) throws IOException {
    checkNotNegative(position, "position");
    RegularFile file = forReading();
    if (into.isReadOnly()) {
      throw new IllegalArgumentException("The buffer is read-only.");
    }
    return into.hasRemaining() ? file.read(position, into) : 0;
  }

  @Override
  public long read(ByteBuffer[] buffers, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, buffers.length);
    forReading();
    long total = 0;
    for (int i = offset; i < offset + length; i++) {
      int count = read(buffers[i]);
      if (count < 0) {
        return total > 0 ? total : -1;
      }
      total += count;
    }
    return total;
  }

  @Override
  public int write(ByteBuffer from) throws IOException {
    long start = position();
    int count = write(from, start);
    cursor = start + count;
    return count;
  }

  /** As on Linux, a channel that appends does so whatever the position. */
  @Override
  public int write(ByteBuffer from, long position) throws IOException {
    checkNotNegative(position, "position");
    RegularFile file = forWriting();
    byte[] bytes = new byte[from.remaining()];
    if (bytes.length > 0) {
      from.get(from.position(), bytes);
      disk.write(file, path, appends ? file.size() : position, bytes);
      from.position(from.limit());
      if (forcesEachWrite) {
        disk.force(file, path);
      }
    }
    return bytes.length;
  }

  /** One call of the disk, as {@code writev} is. */
  @Override
  public long write(ByteBuffer[] buffers, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, buffers.length);
    ByteBuffer[] parts = Arrays.copyOfRange(buffers, offset, offset + length);
    ByteBuffer joined =
        ByteBuffer.allocate(
            Math.toIntExact(Arrays.stream(parts).mapToLong(ByteBuffer::remaining).sum()));
    for (ByteBuffer part : parts) {
      joined.put(part.duplicate());
    }
    int count = write(joined.flip());
    for (ByteBuffer part : parts) {
      part.position(part.limit());
    }
    return count;
  }

  @Override
  public long position() throws IOException {
    checkOpen();
    return appends ? size() : cursor;
  }

  @Override
  public FileChannel position(long position) throws IOException {
    checkOpen();
    checkNotNegative(position, "position");
    cursor = position;
    return this;
  }

  @Override
  public long size() throws IOException {
    checkOpen();
    return inode instanceof RegularFile file ? file.size() : 0;
  }

  @Override
  public FileChannel truncate(long size) throws IOException {
    checkNotNegative(size, "size");
    disk.truncate(forWriting(), path, size);
    cursor = Math.min(cursor, size);
    return this;
  }

  /** The size is durable either way, as after {@code fdatasync}. */
  @Override
  public void force(boolean metaData) throws IOException {
    checkOpen();
    disk.force(inode, path);
  }

  @Override
  public long transferTo(long position, long count, WritableByteChannel target) throws IOException {
    checkNotNegative(position, "position");
    checkNotNegative(count, "count");
    long most = Math.min(count, forReading().size() - position);
    long done = 0;
    while (done < most) {
      ByteBuffer chunk = ByteBuffer.allocate((int) Math.min(most - done, TRANSFER_BYTES));
      int read = read(chunk, position + done);
      done += target.write(chunk.flip());
      if (read < 0 || chunk.hasRemaining()) {
        break;
      }
    }
    return done;
  }

  @Override
  public long transferFrom(ReadableByteChannel source, long position, long count)
      throws IOException {
    checkNotNegative(position, "position");
    checkNotNegative(count, "count");
    if (position > forWriting().size()) {
      return 0;
    }
    long done = 0;
    while (done < count) {
      ByteBuffer chunk = ByteBuffer.allocate((int) Math.min(count - done, TRANSFER_BYTES));
      if (source.read(chunk) <= 0) {
        break;
      }
      done += write(chunk.flip(), position + done);
    }
    return done;
  }

  @Override
  public MappedByteBuffer map(MapMode mode, long position, long size) {
    throw Disk.refuse("FileChannel.map", "Use read and write with a position.");
  }

  @Override
  public FileLock lock(long position, long size, boolean shared) throws IOException {
    return SimFileLock.acquire(this, shared ? forReading() : forWriting(), position, size, shared);
  }

  @Override
  public FileLock tryLock(long position, long size, boolean shared) throws IOException {
    return lock(position, size, shared);
  }

  /** Its process has ended. */
  void abandon() {
    try {
      close();
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
  }

  @Override
  protected void implCloseChannel() {
    disk.closed(this);
    if (inode instanceof RegularFile file) {
      file.locks.removeIf(lock -> equals(lock.acquiredBy()));
    }
  }
}
