package io.dueloop.process;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.stream.InputPump;
import io.dueloop.internal.thread.Workers;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A child's stdout or stderr, as its pump sees it. It exists before the child does, so that the
 * pump is ready when the child starts.
 *
 * <p>When a child exits, the JDK's reaper thread takes the stream's lock, reads into memory for as
 * long as there are bytes, and closes the pipe. That would cut off a descendant that writes slowly,
 * and fill the heap for one that writes fast. So the pump holds the lock from its first read to its
 * last. The exit status does not wait for that lock.
 */
final class ChildOutput extends InputStream implements InputPump.Host {
  private final CompletableFuture<InputStream> pipe = new CompletableFuture<>();
  private volatile @Nullable Runnable pump;
  private volatile boolean discarding;
  private volatile boolean closed;

  /** Only the first call counts. */
  void connect(InputStream stream) {
    pipe.complete(stream);
  }

  @Override
  public void adopt(Runnable pump) {
    this.pump = pump;
  }

  /** Starting a thread takes time, so this is not called on the loop. */
  void startPump() {
    Workers.POOL.execute(this::runPump);
  }

  private void runPump() {
    InputStream stream = pipe.join();
    synchronized (stream) {
      try {
        requireNonNull(pump).run();
        byte[] dropped = new byte[discarding ? 8 << 10 : 0];
        while (dropped.length > 0 && discarding && stream.read(dropped) >= 0) {}
      } catch (IOException e) {
        // Nobody wants these bytes.
      } finally {
        closePipe();
      }
    }
  }

  @Override
  public int read() throws IOException {
    return pipe.join().read();
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    return pipe.join().read(into, offset, length);
  }

  /**
   * Whether a pump that is stopped goes on reading, and drops the bytes. A child that prints while
   * it cleans up then neither blocks nor dies of a broken pipe.
   */
  void setDiscarding(boolean on) {
    discarding = on;
  }

  /**
   * Leaves the pipe to the pump. Closing it would wake no read, and a read that is just beginning
   * could get another file that has taken the descriptor's number.
   */
  @Override
  public void close() {}

  boolean isPipeClosed() {
    return closed;
  }

  void closePipe() {
    try {
      pipe.join().close();
    } catch (IOException e) {
      // The descriptor is released all the same.
    }
    closed = true;
  }
}
