package io.dueloop.process;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.stream.InputPump;
import io.dueloop.internal.thread.Workers;
import io.dueloop.internal.util.Log;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.SharedThreads;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A child's stdout or stderr, as its pump sees it. It exists before the child does, so that the
 * pump can be ready when the child starts. Once it is being read, the pump may lend an {@link
 * OwnPipe} to the loop.
 *
 * <p>An output is <em>unattended</em> until its first read, except while the user has asked for the
 * stream and waits for nothing else of the child. An unattended output is kept up to a limit, and
 * then fails, and the rest is dropped. Any other holds the child up, and loses nothing.
 */
final class ChildOutput extends InputStream implements InputPump.Host {
  private static final int UNATTENDED_LIMIT = 4 << 20;

  /** A fast child reaches the limit in milliseconds, when its reader may still be on its way. */
  private static final long FIRST_READ_NANOS = 1_000 * Nanos.MILLI;

  private static final long WARNING_NANOS = 10_000 * Nanos.MILLI;

  private final String method;
  private final String program;

  /** How many calls wait for the child: for its exit, its input or either output. */
  private final AtomicInteger waiters;

  private final CompletableFuture<InputStream> pipe = new CompletableFuture<>();
  private volatile @Nullable Runnable pump;
  private volatile boolean closesAtOnce;
  private volatile boolean askedFor;
  private volatile boolean wasRead;
  private volatile boolean overflowed;
  private volatile boolean disowned;
  private volatile boolean abandoned;
  private volatile boolean atEnd;
  private volatile boolean closed;
  private boolean warned;

  ChildOutput(String method, String program, AtomicInteger waiters) {
    this.method = method;
    this.program = program;
    this.waiters = waiters;
  }

  /** Only the first call counts. */
  void connect(InputStream stream, boolean closesAtOnce) {
    this.closesAtOnce = closesAtOnce;
    pipe.complete(stream);
  }

  @Override
  public void adopt(InputPump pump) {
    pumpWith(pump::run);
  }

  /** Sets what reads this stream, on the pump's thread. */
  void pumpWith(Runnable reader) {
    pump = reader;
  }

  /** Starting a thread takes time, so this is not called on the loop. */
  void startPump(Runnable afterwards) {
    Workers.POOL.execute(() -> runPump(afterwards));
  }

  /**
   * If the pipe is the JDK's, its reaper thread takes the stream's lock when the child exits, and
   * empties and closes the pipe. So the pump holds that lock from its first read to its last.
   */
  void runPump(Runnable afterwards) {
    InputStream stream = pipe.join();
    synchronized (stream) {
      try {
        requireNonNull(pump).run();
        byte[] dropped = new byte[isDiscarding() ? 64 << 10 : 0];
        while (dropped.length > 0 && isDiscarding()) {
          int count = stream.read(dropped);
          atEnd = count < 0;
          if (count == 0) {
            LockSupport.parkNanos(Nanos.MILLI); // It is lent to a loop that does not run.
          }
        }
      } catch (IOException e) {
        // Nobody wants these bytes.
      } finally {
        closePipe();
        SharedThreads.retryWhileHeapIsFull(afterwards);
      }
    }
  }

  private boolean isDiscarding() {
    return (disowned || overflowed) && !abandoned && !atEnd;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    return noteRead(pipe.join().read(into, offset, length));
  }

  @Override
  public @Nullable SelectableChannel lendableChannel() {
    return wasRead && pipe.join() instanceof ReadingEnd own ? own.channel : null;
  }

  @Override
  public int read(ByteBuffer into) throws IOException {
    return noteRead(((ReadingEnd) pipe.join()).channel.read(into));
  }

  private int noteRead(int count) throws IOException {
    atEnd = count < 0;
    checkWanted();
    return count;
  }

  /**
   * The end that follows our own signal must not look like the end of what the child had to say.
   */
  @Override
  public void checkWanted() throws IOException {
    if (disowned) {
      throw new IOException("The " + this + " was cut short, since the child was ended.");
    }
  }

  void markAskedFor() {
    askedFor = true;
  }

  @Override
  public void setReading(boolean reading) {
    wasRead = true;
    waiters.addAndGet(reading ? 1 : -1);
  }

  @Override
  public boolean mayReadOn(long total, long stalledNanos) throws IOException {
    checkWanted();
    boolean awaited = waiters.get() > 0;
    if (wasRead || (askedFor && !awaited)) {
      if (awaited && stalledNanos >= WARNING_NANOS && !warned) {
        warned = true;
        Log.warning(
            "A task waits for a child that may be blocked: the "
                + this
                + " has not been read from for 10 s. Read it to its end, in a task of its own.");
      }
      return false;
    }
    if (total >= UNATTENDED_LIMIT && stalledNanos >= FIRST_READ_NANOS) {
      overflowed = true;
      throw new IOException(
          "The "
              + this
              + " was dropped after its first 4 MiB, since nobody was reading it. Read "
              + method
              + "() from the start, in a task of its own, or redirect it to a file.");
    }
    return total < UNATTENDED_LIMIT;
  }

  /**
   * The child is being ended. The pump goes on reading and drops the bytes, so that a child that
   * prints while it cleans up neither blocks nor dies of a broken pipe.
   */
  void disown() {
    disowned = true;
  }

  @Override
  public void stopped() {
    if (!disowned) {
      abandon();
    }
  }

  /**
   * Reads no more. A pipe of the JDK's is left to the pump: closing it would wake no read, and a
   * read that is just beginning could get another file that has taken the descriptor's number.
   */
  void abandon() {
    abandoned = true;
    if (closesAtOnce && pipe.isDone()) {
      closePipe();
    }
  }

  /** Whether the pipe was read to its end, so that no process can write to it. */
  boolean isAtEnd() {
    return atEnd;
  }

  boolean isPipeClosed() {
    return closed;
  }

  void closePipe() {
    Launch.close(pipe.join());
    closed = true;
  }

  @Override
  public String toString() {
    return method + " of " + program;
  }
}
