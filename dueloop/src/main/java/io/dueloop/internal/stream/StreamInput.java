package io.dueloop.internal.stream;

import io.dueloop.internal.wait.Awaits;
import io.dueloop.task.Promise;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Reads for tasks, from a {@link Source}. */
public final class StreamInput extends BufferedInput {
  /** Unread bytes above which the source is left alone, unless a read needs more. */
  private static final int READ_AHEAD = 128 << 10;

  /**
   * The same once a write has failed: room for all that a kernel holds, so the socket can close.
   */
  private static final int LAST_READ_AHEAD = 32 << 20;

  private final Source source;

  /** What the reading task awaits. */
  private @Nullable Promise<@Nullable Void> reader;

  /** See {@link #whenReadable}. */
  private @Nullable Promise<Boolean> watcher;

  private int readAhead = READ_AHEAD;
  private int needed;
  private boolean paused;
  private boolean ended;
  private boolean endShown;
  private boolean closed;

  public StreamInput(Source source) {
    super(source);
    this.source = source;
  }

  public void received(ByteBuffer data) {
    buffer.add(data);
    if (buffer.size() >= needed) {
      wake();
      if (buffer.size() >= readAhead) {
        setPaused(true);
      }
    }
  }

  public void endOfStream() {
    ended = true;
    wake();
  }

  public void drain() {
    readAhead = LAST_READ_AHEAD;
    setPaused(false);
  }

  /** Whether a read has met the end of the stream. */
  public boolean hasShownEnd() {
    return endShown;
  }

  public boolean hasUnread() {
    return !buffer.isEmpty();
  }

  /** By this side, so that what is unread is not wanted. */
  public void close() {
    closed = true;
    buffer.clear();
    wake();
  }

  public void wake() {
    if (reader != null) {
      reader.complete(null);
    }
    if (watcher != null) {
      watcher.complete(true);
      watcher = null;
    }
  }

  /** Completes the promise as soon as a read would not suspend. No task may be reading. */
  public void whenReadable(Promise<Boolean> readable) {
    watcher = readable;
    if (hasUnread() || ended || source.hasStoppedReading()) {
      wake();
    }
  }

  private void setPaused(boolean pause) {
    if (paused != pause) {
      paused = pause;
      if (pause) {
        source.pauseReading();
      } else {
        source.resumeReading();
      }
    }
  }

  public void checkCaller(String method) {
    Awaits.checkTask(source.engine(), method);
    Awaits.beforeTaking();
    if (reader != null) {
      throw new IllegalStateException(
          method
              + " was called while another task is reading from "
              + source
              + ". Let one task read, or guard reads with an AsyncLock.");
    }
  }

  @Override
  protected boolean fill(int count) throws IOException {
    while (buffer.size() < count) {
      if (ended && !closed) {
        endShown = true;
        return false;
      }
      if (source.hasStoppedReading()) {
        throw source.stopped();
      }
      setPaused(false);
      needed = count;
      reader = new Promise<>(source.engine().loop);
      try {
        Awaits.awaitUnchecked(reader);
        Awaits.beforeTaking();
      } finally {
        reader = null;
        needed = 0;
      }
    }
    return true;
  }

  /** Reading on before the buffer is empty lets the end of the stream be noticed. */
  @Override
  protected void consumed() {
    if (buffer.size() < readAhead / 2) {
      setPaused(false);
    }
  }

  @Override
  protected IOException blame(IOException error) {
    return source.blame(error);
  }

  /** The unread bytes, until the next read. Reading from the view removes nothing. */
  public ByteBuffer unread() {
    return buffer.view();
  }

  public void dropUnread() {
    buffer.clear();
    consumed();
  }
}
