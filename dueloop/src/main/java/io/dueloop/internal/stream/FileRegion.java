package io.dueloop.internal.stream;

import io.dueloop.internal.util.Require;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import org.jspecify.annotations.Nullable;

/**
 * A part of a file on its way to a sink, a step at a time. {@link StreamOutput} says when.
 *
 * <p>A file channel closes if the thread that uses it has been interrupted, so the interrupt flag
 * is put aside for each use.
 */
public final class FileRegion {
  /** The most that one step asks of the disk, if the kernel sends it and if we copy it. */
  private static final int TRANSFER_BLOCK = 256 << 10;

  private static final int COPY_BLOCK = 64 << 10;

  private final FileSink sink;
  private final FileChannel file;
  private final long position;
  private final long count;

  /** Null if the kernel sends the file. */
  private @Nullable ByteBuffer copy;

  private long sent;
  private boolean begun;

  private interface FileCall {
    long run() throws IOException;
  }

  public FileRegion(FileSink sink, FileChannel file, long position, long count) {
    if (position < 0 || count < 0) {
      throw new IllegalArgumentException(
          "sendFile needs a position and a count of at least 0, and got "
              + position
              + " and "
              + count
              + ".");
    }
    this.sink = sink;
    this.file = Require.given(file, "file");
    this.position = position;
    this.count = count;
  }

  /** Finds the faults of the file that can be found before any of it is sent. */
  void prepare() throws IOException {
    useFile(this::checkFile);
    if (!sink.canTransferFrom(file)) {
      copy = ByteBuffer.allocate((int) Math.min(count, COPY_BLOCK));
    }
  }

  private long checkFile() throws IOException {
    file.read(ByteBuffer.allocate(0), 0); // Throws unless it is open for reading.
    long size = file.size();
    if (count > Math.max(0, size - position)) {
      throw new EOFException(
          "The file has " + size + " bytes, and sendFile was asked for " + this + ".");
    }
    return size;
  }

  boolean hasRemaining() {
    return sent < count;
  }

  /** Whether the next step may follow. What the kernel sends would overtake any backlog. */
  boolean hasRoom() {
    return sink.backlog() <= (copy == null ? 0 : COPY_BLOCK);
  }

  /** Sends the next block, or a part of it, and returns how many bytes that was. */
  int sendSome() throws IOException {
    long taken = useFile(this::step);
    sent += taken;
    return (int) taken;
  }

  private long step() throws IOException {
    long taken = copy == null ? transferSome() : copySome(copy);
    if (taken < 0) {
      throw new EOFException(
          "The file was cut when sendFile had sent " + sent + " of " + this + ".");
    }
    return taken;
  }

  private long transferSome() throws IOException {
    begun = true; // Even a transfer that throws may have sent something.
    return sink.transferFrom(file, position + sent, Math.min(count - sent, TRANSFER_BLOCK));
  }

  private long copySome(ByteBuffer block) throws IOException {
    block.clear().limit((int) Math.min(count - sent, block.capacity()));
    int read = file.read(block, position + sent);
    if (read > 0) {
      begun = true;
      sink.send(block.flip());
    }
    return read;
  }

  private long useFile(FileCall call) throws IOException {
    boolean interrupted = Thread.interrupted();
    try {
      return call.run();
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** No more will be sent. If a part has been, no other write may follow it, so the sink fails. */
  void abandon(String why, @Nullable Throwable cause) {
    if (begun) {
      StreamOutput.cutShort(
          sink, "sendFile had sent " + sent + " of " + this + " when " + why, cause);
    }
  }

  @Override
  public String toString() {
    return count + " bytes from position " + position;
  }
}
