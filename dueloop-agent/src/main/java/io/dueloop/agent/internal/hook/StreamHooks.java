package io.dueloop.agent.internal.hook;

import static java.lang.invoke.MethodType.methodType;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.SyncFailedException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.channels.FileChannel;
import java.nio.file.OpenOption;
import java.util.Set;
import jdk.internal.misc.Unsafe;
import org.jspecify.annotations.Nullable;

/**
 * {@code FileInputStream}, {@code FileOutputStream} and {@code RandomAccessFile}, each of which is
 * a "stream" here. Where one was opened decides what it reaches, whoever uses it later.
 */
public final class StreamHooks {
  /** Two of the modes of {@code RandomAccessFile.open}. The rest force each write. */
  private static final int READ_ONLY = 1;

  private static final int READ_WRITE = 2;

  private static final Unsafe UNSAFE = Unsafe.getUnsafe();
  private static final long INPUT_FD = UNSAFE.objectFieldOffset(FileInputStream.class, "fd");
  private static final MethodHandle REAL_READ = find(RandomAccessFile.class, "read0", int.class);
  private static final MethodHandle REAL_POSITION =
      find(FileInputStream.class, "position0", long.class);

  private StreamHooks() {}

  private static MethodHandle find(Class<?> owner, String name, Class<?> result) {
    try {
      return MethodHandles.privateLookupIn(owner, MethodHandles.lookup())
          .findVirtual(owner, name, methodType(result));
    } catch (ReflectiveOperationException changed) {
      throw new LinkageError("This JDK's files are not as the agent knows them.", changed);
    }
  }

  private static FileDescriptor fd(Object stream) throws IOException {
    if (stream instanceof FileInputStream input) {
      return input.getFD();
    }
    return stream instanceof FileOutputStream output
        ? output.getFD()
        : ((RandomAccessFile) stream).getFD();
  }

  private static OpenFile file(Object stream) throws IOException {
    return requireNonNull(OpenFile.of(fd(stream)));
  }

  public static boolean isOnDisk(Object stream) throws IOException {
    return hasFile(fd(stream));
  }

  public static boolean hasFile(@Nullable FileDescriptor fd) {
    return OpenFile.of(fd) != null;
  }

  /** The guard of a write, which also refuses a host's write to a real file. */
  public static boolean writesToDisk(Object stream) throws IOException {
    FileDescriptor fd = fd(stream);
    if (hasFile(fd)) {
      return true;
    }
    if (fd != FileDescriptor.out && fd != FileDescriptor.err) {
      RealFileGuards.write();
    }
    return false;
  }

  public static boolean opensOnDisk(Object stream, String name) {
    return HostFiles.isOnDisk(name);
  }

  public static boolean opensOnDiskIn(Object stream, String name, int mode) {
    return mode == READ_ONLY ? HostFiles.isOnDisk(name) : Guards.inside();
  }

  public static void openInput(FileInputStream stream, String name) throws IOException {
    OpenFile.open(stream, stream.getFD(), name, Set.of(READ));
  }

  public static void openOutput(FileOutputStream stream, String name, boolean append)
      throws IOException {
    OpenFile.open(
        stream, stream.getFD(), name, Set.of(WRITE, CREATE, append ? APPEND : TRUNCATE_EXISTING));
  }

  public static void openRandom(RandomAccessFile stream, String name, int mode) throws IOException {
    Set<OpenOption> options =
        switch (mode) {
          case READ_ONLY -> Set.of(READ);
          case READ_WRITE -> Set.of(READ, WRITE, CREATE);
          default -> Set.of(READ, WRITE, CREATE, SYNC);
        };
    OpenFile.open(stream, stream.getFD(), name, options);
  }

  public static int readOne(Object stream) throws IOException {
    return file(stream).read();
  }

  public static int readOneOfAny(RandomAccessFile stream) throws Throwable {
    return isOnDisk(stream) ? readOne(stream) : (int) REAL_READ.invokeExact(stream);
  }

  public static int readAll(Object stream, byte[] bytes) throws IOException {
    return read(stream, bytes, 0, bytes.length);
  }

  public static int read(Object stream, byte[] bytes, int offset, int length) throws IOException {
    return file(stream).read(bytes, offset, length);
  }

  public static void writeOne(Object stream, int value) throws IOException {
    writeAll(stream, new byte[] {(byte) value});
  }

  public static void writeAll(Object stream, byte[] bytes) throws IOException {
    write(stream, bytes, 0, bytes.length);
  }

  public static void write(Object stream, byte[] bytes, int offset, int length) throws IOException {
    file(stream).write(bytes, offset, length);
  }

  public static long length(Object stream) throws IOException {
    return file(stream).descriptor().size();
  }

  public static void setLength(Object stream, long length) throws IOException {
    file(stream).setLength(length);
  }

  public static long position(Object stream) throws IOException {
    return file(stream).descriptor().position();
  }

  /** Its own native method is gone, so a real file borrows the same one of an input stream. */
  public static long positionOfAny(RandomAccessFile stream) throws Throwable {
    if (isOnDisk(stream)) {
      return position(stream);
    }
    FileInputStream borrower = (FileInputStream) UNSAFE.allocateInstance(FileInputStream.class);
    UNSAFE.putReference(borrower, INPUT_FD, stream.getFD());
    return (long) REAL_POSITION.invokeExact(borrower);
  }

  public static void seek(Object stream, long position) throws IOException {
    if (position < 0) {
      throw new IOException("Negative seek offset");
    }
    file(stream).descriptor().position(position);
  }

  public static long skip(Object stream, long count) throws IOException {
    long target = position(stream) + count;
    if (target < 0) {
      throw new IOException("Invalid argument");
    }
    seek(stream, target);
    return count;
  }

  public static int available(Object stream) throws IOException {
    return Math.clamp(length(stream) - position(stream), 0, Integer.MAX_VALUE);
  }

  public static boolean isRegularFile() {
    return true;
  }

  public static boolean isValid(FileDescriptor fd) {
    return requireNonNull(OpenFile.of(fd)).isOpen();
  }

  public static void sync(FileDescriptor fd) throws SyncFailedException {
    if (!HostFiles.succeeds(() -> requireNonNull(OpenFile.of(fd)).descriptor().force(true))) {
      throw new SyncFailedException("sync failed");
    }
  }

  public static FileChannel channel(
      FileDescriptor fd,
      String name,
      boolean reads,
      boolean writes,
      boolean forces,
      boolean direct,
      Closeable stream) {
    return requireNonNull(OpenFile.of(fd)).channel(reads, writes, stream);
  }
}
