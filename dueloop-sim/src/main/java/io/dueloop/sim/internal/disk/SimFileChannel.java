package io.dueloop.sim.internal.disk;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.DSYNC;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.Channel;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.FileLockInterruptionException;
import java.nio.channels.NonReadableChannelException;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.OpenOption;
import java.util.Arrays;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An open file, or a directory that is open to be forced. Only a full disk cuts a write short. */
final class SimFileChannel extends FileChannel {
  private static final int TRANSFER_BYTES = 64 << 10;

  private final SimFileSystem view;
  private final Disk disk;
  private final Inode inode;
  private final boolean readable;
  private final boolean writable;
  private final boolean appends;
  private final boolean forcesEachWrite;
  private final boolean interruptible;

  /** The channel that was opened, which has the position: this one, unless it is a stream's. */
  private final SimFileChannel descriptor;

  private final @Nullable Closeable stream;
  private long cursor;

  SimFileChannel(
      SimPath path, Inode inode, Set<? extends OpenOption> options, boolean interruptible) {
    this.interruptible = interruptible;
    this.view = path.view;
    this.disk = view.disk;
    this.inode = inode;
    appends = options.contains(APPEND);
    writable = appends || options.contains(WRITE);
    readable = !writable || options.contains(READ);
    forcesEachWrite = options.contains(SYNC) || options.contains(DSYNC);
    descriptor = this;
    stream = null;
  }

  /** What {@code getChannel} gives for a stream of {@code java.io}. */
  SimFileChannel(SimFileChannel descriptor, boolean reads, boolean writes, Closeable stream) {
    this.descriptor = descriptor;
    this.stream = stream;
    interruptible = true;
    view = descriptor.view;
    disk = descriptor.disk;
    inode = descriptor.inode;
    appends = descriptor.appends;
    readable = reads && descriptor.readable;
    writable = writes && descriptor.writable;
    forcesEachWrite = descriptor.forcesEachWrite;
  }

  private void checkOpen() throws IOException {
    disk.checkCaller();
    if (!isOpen() || !descriptor.isOpen() || !view.isOpen()) {
      throw new ClosedChannelException();
    }
  }

  /** Comes after the checks of a call's arguments. An interrupt closes the channel for good. */
  private void enterKernel() throws IOException {
    checkOpen();
    disk.beforeChannelCall();
    checkInterrupt();
  }

  /** An interrupt that came while the call waited for the device closes the channel too. */
  private <T> T atomically(Disk.Operation<T> operation) throws IOException {
    T result = disk.atomically(operation);
    checkInterrupt();
    return result;
  }

  private void checkInterrupt() throws IOException {
    if (interruptible && Thread.currentThread().isInterrupted() && !isInReadAllBytes()) {
      close();
      throw new ClosedByInterruptException();
    }
  }

  /** There the JDK makes a channel uninterruptible, but only if it is one of its own. */
  private static boolean isInReadAllBytes() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames.anyMatch(
                    frame ->
                        frame.getClassName().equals("java.nio.file.Files")
                            && frame.getMethodName().equals("readAllBytes")));
  }

  private static void checkOpen(Channel other) throws ClosedChannelException {
    if (!other.isOpen()) {
      throw new ClosedChannelException();
    }
  }

  private void checkReadable() throws IOException {
    checkOpen();
    if (!readable) {
      throw new NonReadableChannelException();
    }
  }

  private void checkWritable() throws IOException {
    checkOpen();
    if (!writable) {
      throw new NonWritableChannelException();
    }
  }

  private RegularFile file() throws IOException {
    if (inode instanceof RegularFile file) {
      return file;
    }
    throw new IOException("Is a directory");
  }

  private static void checkNotReadOnly(ByteBuffer into) {
    if (into.isReadOnly()) {
      throw new IllegalArgumentException("The buffer is read-only.");
    }
  }

  private static void checkNotNegative(long value, String name) {
    if (value < 0) {
      throw new IllegalArgumentException("The " + name + " is negative: " + value + ".");
    }
  }

  @Override
  public int read(ByteBuffer into) throws IOException {
    return atomically(
        () -> {
          int count = readNow(into, descriptor.cursor);
          descriptor.cursor += Math.max(count, 0);
          return count;
        });
  }

  @Override
  public int read(ByteBuffer into, long position) throws IOException {
    return atomically(() -> readNow(into, position));
  }

  private int readNow(ByteBuffer into, long position) throws IOException {
    checkNotNegative(position, "position");
    checkReadable();
    enterKernel();
    checkNotReadOnly(into);
    if (position > Long.MAX_VALUE - into.remaining()) {
      throw new IOException("Invalid argument");
    }
    return into.hasRemaining() ? disk.read(file(), position, into) : 0;
  }

  @Override
  public long read(ByteBuffer[] buffers, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, buffers.length);
    checkReadable();
    enterKernel();
    for (int i = offset; i < offset + length; i++) {
      checkNotReadOnly(buffers[i]);
    }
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
    checkWritable();
    return write(from, appends ? file().size() : descriptor.cursor, true);
  }

  /** As on Linux, a channel that appends does so whatever the position. */
  @Override
  public int write(ByteBuffer from, long position) throws IOException {
    checkNotNegative(position, "position");
    checkWritable();
    return write(from, position, false);
  }

  private int write(ByteBuffer from, long position, boolean movesCursor) throws IOException {
    enterKernel();
    RegularFile file = file();
    byte[] bytes = new byte[from.remaining()];
    if (bytes.length == 0) {
      return 0;
    }
    from.get(from.position(), bytes);
    long start = appends ? file.size() : position;
    int count =
        atomically(
            () -> {
              int written = disk.write(file, start, bytes);
              if (movesCursor) {
                descriptor.cursor = start + written;
              }
              return written;
            });
    if (forcesEachWrite) {
      try {
        disk.forceWrite(file, start, count);
      } catch (IOException failed) {
        if (movesCursor) {
          descriptor.cursor = start;
        }
        throw failed;
      }
    }
    from.position(from.position() + count);
    return count;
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
    int left = count;
    for (ByteBuffer part : parts) {
      int taken = Math.min(left, part.remaining());
      part.position(part.position() + taken);
      left -= taken;
    }
    return count;
  }

  @Override
  public long position() throws IOException {
    enterKernel();
    return appends ? file().size() : descriptor.cursor;
  }

  @Override
  public FileChannel position(long position) throws IOException {
    checkOpen();
    checkNotNegative(position, "position");
    enterKernel();
    descriptor.cursor = position;
    return this;
  }

  @Override
  public long size() throws IOException {
    enterKernel();
    return inode instanceof RegularFile file ? file.size() : 0;
  }

  @Override
  public FileChannel truncate(long size) throws IOException {
    checkOpen();
    checkNotNegative(size, "size");
    checkWritable();
    enterKernel();
    return atomically(
        () -> {
          disk.truncate(file(), size);
          descriptor.cursor = Math.min(descriptor.cursor, size);
          return this;
        });
  }

  /** The size is durable either way, as after {@code fdatasync}. */
  @Override
  public void force(boolean metaData) throws IOException {
    enterKernel();
    disk.force(inode);
    checkInterrupt();
  }

  @Override
  public long transferTo(long position, long count, WritableByteChannel target) throws IOException {
    checkOpen();
    checkOpen(target);
    checkReadable();
    if (target instanceof SimFileChannel simulated) {
      simulated.checkWritable();
    }
    checkNotNegative(position, "position");
    checkNotNegative(count, "count");
    beginTransfer(target);
    long most = Math.min(count, size() - position);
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
    checkOpen();
    checkOpen(source);
    if (RunningJdk.CHECKS_THE_SOURCE_FIRST && source instanceof SimFileChannel simulated) {
      simulated.checkReadable();
    }
    checkWritable();
    checkNotNegative(position, "position");
    checkNotNegative(count, "count");
    if (count > 0 || !RunningJdk.TRANSFERS_PAST_THE_END) {
      beginTransfer(source);
    }
    if (!RunningJdk.TRANSFERS_PAST_THE_END && position > size()) {
      return 0;
    }
    if (source instanceof SimFileChannel simulated) {
      simulated.checkReadable();
    }
    long done = 0;
    while (done < count) {
      ByteBuffer chunk = ByteBuffer.allocate((int) Math.min(count - done, TRANSFER_BYTES));
      if (source.read(chunk) <= 0) {
        break;
      }
      chunk.flip();
      while (chunk.hasRemaining()) {
        done += write(chunk, position + done);
      }
    }
    return done;
  }

  private void beginTransfer(Channel other) throws IOException {
    try {
      enterKernel();
    } catch (ClosedByInterruptException interrupted) {
      if (RunningJdk.INTERRUPTS_BOTH_ENDS) {
        other.close();
      }
      throw interrupted;
    }
  }

  @Override
  public MappedByteBuffer map(MapMode mode, long position, long size) {
    throw Disk.refuse("FileChannel.map", "Use read and write with a position.");
  }

  @Override
  public FileLock lock(long position, long size, boolean shared) throws IOException {
    FileLock lock = tryLock(position, size, shared);
    if (Thread.currentThread().isInterrupted()) {
      close();
      throw new FileLockInterruptionException();
    }
    return lock;
  }

  @Override
  public FileLock tryLock(long position, long size, boolean shared) throws IOException {
    if (shared) {
      checkReadable();
    } else {
      checkWritable();
    }
    return SimFileLock.acquire(this, inode, position, size, shared);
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
  protected void implCloseChannel() throws IOException {
    disk.closed(this);
    inode.locks.removeIf(
        lock -> descriptor.equals(((SimFileChannel) lock.acquiredBy()).descriptor));
    if (stream != null) {
      stream.close();
    }
  }
}
