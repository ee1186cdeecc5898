package io.dueloop.internal.stream;

import io.dueloop.internal.thread.Workers;
import io.dueloop.internal.util.ByteQueue;
import io.dueloop.internal.util.Fatal;
import io.dueloop.internal.util.SharedThreads;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Reads a blocking stream on a thread of its own, a block ahead of whoever takes the bytes. Any
 * thread may use it.
 *
 * <p>It is <em>reading</em>, or <em>waiting</em> for room, until the stream ends or fails or the
 * pump is stopped. It then closes the stream, and has <em>ended</em>.
 */
public final class InputPump {
  /** The block starts small, since many streams are idle, and grows when a read fills it. */
  private static final int FIRST_BLOCK = 8 << 10;

  private static final int LARGEST_BLOCK = 64 << 10;

  /** How often a pump that has no room asks its host again. */
  private static final long ASK_HOST_MILLIS = 50;

  /** A stream that runs its pump itself, when it is ready, and closes itself after that. */
  public interface Host {
    void adopt(InputPump pump);

    /** On the loop: a task's read begins or ends. */
    void setReading(boolean reading);

    /**
     * On the pump's thread: whether to read on, although a block or more is unread.
     *
     * @param total all that it has read, whether or not that has been taken
     * @throws IOException to fail the input, after the bytes that are unread
     */
    boolean mayReadOn(long total, long stalledNanos) throws IOException;

    /** On the loop: no more bytes are wanted. It must not block. */
    void stopped();
  }

  /** The bytes since the last batch. If it is the last, {@code failure} may say why. */
  public record Batch(ByteBuffer data, boolean last, @Nullable IOException failure) {}

  private final InputStream stream;
  private final Runnable onNews;
  private final ByteQueue ready = new ByteQueue();
  private final AtomicBoolean streamClosed = new AtomicBoolean();
  private @Nullable Throwable failure;
  private boolean announced;
  private boolean stopped;
  private boolean ended;

  /** Only the pump's thread uses it. */
  private long total;

  /** {@code onNews} runs on the pump's thread, and then not again until after a {@link #take}. */
  public InputPump(InputStream stream, Runnable onNews) {
    this.stream = stream;
    this.onNews = onNews;
  }

  /** Throws {@link OutOfMemoryError} if there is no thread for it. */
  public void start() {
    if (stream instanceof Host host) {
      host.adopt(this);
    } else {
      Workers.POOL.execute(this::run);
    }
  }

  /** Blocks until it has ended. Only a {@link Host} calls this from outside. */
  public void run() {
    readAll();
    try {
      closeStream();
    } finally {
      synchronized (this) {
        ended = true;
      }
      announce();
    }
  }

  private void readAll() {
    try {
      byte[] block = new byte[FIRST_BLOCK];
      for (int count; awaitRoom() && (count = stream.read(block, 0, block.length)) >= 0; ) {
        total += count;
        add(ByteBuffer.wrap(block, 0, count));
        announce();
        if (count == block.length && count < LARGEST_BLOCK) {
          block = new byte[2 * count];
        }
      }
    } catch (Throwable error) {
      synchronized (this) {
        failure = error;
      }
    }
  }

  /** Returns false if the pump was stopped. The host is asked without the lock, as it may log. */
  private boolean awaitRoom() throws InterruptedException, IOException {
    long since = System.nanoTime();
    for (; unread() >= LARGEST_BLOCK; awaitTake()) {
      if (stream instanceof Host host && host.mayReadOn(total, System.nanoTime() - since)) {
        break;
      }
    }
    synchronized (this) {
      return !stopped;
    }
  }

  private synchronized int unread() {
    return ready.size();
  }

  @SuppressWarnings("WaitNotInLoop") // The loop is in awaitRoom.
  private synchronized void awaitTake() throws InterruptedException {
    if (ready.size() >= LARGEST_BLOCK) {
      wait(stream instanceof Host ? ASK_HOST_MILLIS : 0);
    }
  }

  /** On the loop: a task's read begins or ends. */
  public void setReading(boolean reading) {
    if (stream instanceof Host host) {
      host.setReading(reading);
    }
  }

  private synchronized void add(ByteBuffer data) {
    if (!stopped) {
      ready.add(data);
    }
  }

  private void announce() {
    synchronized (this) {
      if (announced || stopped) {
        return;
      }
      announced = true;
    }
    SharedThreads.retryWhileHeapIsFull(onNews);
  }

  /** Takes what has been read, which makes room for more. */
  public synchronized Batch take() {
    Batch batch = new Batch(ready.view(), ended, ended ? asIoException(failure) : null);
    ready.clear();
    announced = false;
    notifyAll();
    return batch;
  }

  private static @Nullable IOException asIoException(@Nullable Throwable error) {
    return error == null || error instanceof IOException
        ? (IOException) error
        : new IOException("A read failed with " + error, error);
  }

  /** Reads no more. Another thread closes the stream, which may block, or wake a blocked read. */
  public void stop() {
    synchronized (this) {
      stopped = true;
      ready.clear();
      notifyAll();
    }
    try {
      if (stream instanceof Host host) {
        host.stopped();
      } else if (!streamClosed.get()) {
        Workers.POOL.execute(this::closeStream);
      }
    } catch (OutOfMemoryError noThread) {
      // The pump's own thread closes it, once its read has returned.
    }
  }

  private void closeStream() {
    try {
      if (streamClosed.compareAndSet(false, true)) {
        stream.close();
      }
    } catch (Throwable error) {
      // All that was wanted has been read, so nothing is lost.
      Fatal.rethrowIfFatal(error);
    }
  }
}
