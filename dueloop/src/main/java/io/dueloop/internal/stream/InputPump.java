package io.dueloop.internal.stream;

import io.dueloop.internal.thread.Workers;
import io.dueloop.internal.util.Fatal;
import io.dueloop.internal.util.SharedThreads;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Reads a blocking stream on a thread of its own, a few blocks ahead of whoever takes the bytes.
 * Any thread may use it, unless a method says otherwise.
 *
 * <p>It is <em>reading</em>, <em>waiting</em> for room, or <em>standing by</em> while the loop
 * reads a {@link LentPipe}, until the stream ends or fails or the pump is stopped. It then closes
 * the stream, and has <em>ended</em>.
 */
public final class InputPump {
  /** With this much unread, it waits until half of that has been taken. */
  private static final int READ_AHEAD = 128 << 10;

  /** The same for a {@link Host}, which is a pipe, and so is worth fewer and larger hand-offs. */
  private static final int HOSTS_READ_AHEAD = 256 << 10;

  /** A pipe is lent after this many bytes, so that a short output is never polled. */
  private static final int BULK = 8 << 10;

  /** How often a pump that has no room, or stands by, asks its host again. */
  private static final long ASK_HOST_MILLIS = 50;

  /** A stream that runs its pump itself, when it is ready, and closes itself after that. */
  public interface Host {
    void adopt(InputPump pump);

    /** On the loop: a task's read begins or ends. */
    void setReading(boolean reading);

    /**
     * On the pump's thread: whether to read on, although it is far enough ahead.
     *
     * @param total all that it has read, whether or not that has been taken
     * @throws IOException to fail the input, after the bytes that are unread
     */
    boolean mayReadOn(long total, long stalledNanos) throws IOException;

    /** Throws if the input must fail, whatever the stream still holds. */
    void checkWanted() throws IOException;

    /** The stream's channel, if it has one and a task has begun to read. */
    @Nullable SelectableChannel lendableChannel();

    /** On the loop: reads from that channel, which does not block while it is lent. */
    int read(ByteBuffer into) throws IOException;

    /** On the loop: no more bytes are wanted. It must not block. */
    void stopped();
  }

  /**
   * The next bytes, which can be read until the next {@link #take}.
   *
   * @param more whether there is more to take, of which no news will come
   * @param failure why it is the last, unless the stream has simply ended
   */
  public record Batch(ByteBuffer data, boolean more, boolean last, @Nullable IOException failure) {}

  private final InputStream stream;
  private final Runnable onNews;
  private final int readAhead;
  private final boolean mayLend;
  private final BlockQueue ready = new BlockQueue();
  private final AtomicBoolean streamClosed = new AtomicBoolean();
  private @Nullable Throwable failure;
  private @Nullable LentPipe lent;
  private boolean recalled;
  private boolean announced;
  private boolean stopped;
  private boolean ended;

  // Only the pump's thread uses these.
  private long total;
  private long lendsAt = BULK;

  /**
   * {@code onNews} runs on the pump's thread. After that it runs only to recall a lent pipe, until
   * all has been taken.
   */
  public InputPump(InputStream stream, boolean mayLend, Runnable onNews) {
    this.stream = stream;
    this.mayLend = mayLend;
    this.onNews = onNews;
    readAhead = stream instanceof Host ? HOSTS_READ_AHEAD : READ_AHEAD;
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
      recall();
      announce();
    }
  }

  private void readAll() {
    try {
      for (ByteBuffer space; (space = awaitSpace()) != null; ) {
        int count = BlockQueue.read(stream, space);
        if (count < 0) {
          return;
        }
        total += count;
        add(count);
        if (mayLend && total >= lendsAt && stream instanceof Host host) {
          lend(host);
        }
        announce();
      }
    } catch (Throwable error) {
      synchronized (this) {
        failure = error;
      }
    }
  }

  /** Stands by until the loop has given the pipe back. */
  private void lend(Host host) throws InterruptedException, IOException {
    SelectableChannel channel = host.lendableChannel();
    if (channel == null) {
      return;
    }
    LentPipe pipe = new LentPipe(host, channel);
    synchronized (this) {
      lent = pipe;
    }
    announce();
    while (isLentAfterAWhile()) {
      host.checkWanted();
      if (!pipe.hasFlowed()) {
        recall();
      }
    }
    lendsAt = total + BULK;
  }

  @SuppressWarnings("WaitNotInLoop") // The loop is in lend.
  private synchronized boolean isLentAfterAWhile() throws InterruptedException {
    if (lent != null && !stopped) {
      wait(ASK_HOST_MILLIS);
    }
    return lent != null && !stopped;
  }

  private void recall() {
    synchronized (this) {
      if (lent == null || recalled) {
        return;
      }
      recalled = true;
    }
    SharedThreads.retryWhileHeapIsFull(onNews);
  }

  /** On the loop: the pipe, if it is lent and all that the pump has read was taken. */
  public synchronized @Nullable LentPipe lentPipe() {
    return ready.size() == 0 ? lent : null;
  }

  /** On the loop: has the pump read again, if it has recalled its pipe. */
  public synchronized void giveBackIfRecalled() {
    if (recalled) {
      giveBack();
    }
  }

  private synchronized void giveBack() {
    if (lent != null) {
      lent.restore();
      lent = null;
      recalled = false;
      notifyAll();
    }
  }

  /** Returns null if the pump was stopped. The host is asked without the lock, as it may log. */
  private @Nullable ByteBuffer awaitSpace() throws InterruptedException, IOException {
    for (long since = System.nanoTime(); isFull(); awaitTake()) {
      if (stream instanceof Host host && host.mayReadOn(total, System.nanoTime() - since)) {
        break;
      }
    }
    synchronized (this) {
      return stopped ? null : ready.space();
    }
  }

  private synchronized boolean isFull() {
    return ready.size() >= readAhead;
  }

  @SuppressWarnings("WaitNotInLoop") // The loop is in awaitSpace.
  private synchronized void awaitTake() throws InterruptedException {
    if (isFull()) {
      wait(stream instanceof Host ? ASK_HOST_MILLIS : 0);
    }
  }

  /** On the loop: a task's read begins or ends. */
  public void setReading(boolean reading) {
    if (stream instanceof Host host) {
      host.setReading(reading);
    }
  }

  private synchronized void add(int count) {
    if (!stopped) {
      ready.added(count);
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

  /** Takes up to a block of what has been read, which makes room for more. */
  public synchronized Batch take() {
    ByteBuffer data = ready.take();
    boolean more = ready.size() > 0 || lent != null;
    boolean last = ended && !more;
    announced = more;
    if (last) {
      ready.clear();
    } else if (lent == null && ready.size() <= readAhead / 2) {
      notifyAll();
    }
    return new Batch(data, more, last, last ? asIoException(failure) : null);
  }

  private static @Nullable IOException asIoException(@Nullable Throwable error) {
    return error == null || error instanceof IOException
        ? (IOException) error
        : new IOException("A read failed with " + error, error);
  }

  /**
   * On the loop: reads no more. Another thread closes the stream, which may block, or wake a
   * blocked read.
   */
  public void stop() {
    synchronized (this) {
      stopped = true;
      giveBack();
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
