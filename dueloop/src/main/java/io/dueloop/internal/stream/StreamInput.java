package io.dueloop.internal.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dueloop.internal.util.ByteQueue;
import io.dueloop.internal.util.Require;
import io.dueloop.internal.wait.Awaits;
import io.dueloop.task.Promise;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Reads for tasks, from a {@link Source}. Bytes leave its buffer only when a read succeeds. */
public final class StreamInput {
  /** Unread bytes above which the source is left alone, unless a read needs more. */
  private static final int READ_AHEAD = 128 << 10;

  /**
   * The same once a write has failed: room for all that a kernel holds, so the socket can close.
   */
  private static final int LAST_READ_AHEAD = 32 << 20;

  private static final byte[] LINE_FEED = {'\n'};

  private final Source source;
  private final ByteQueue buffer = new ByteQueue();

  /** What the reading task awaits. */
  private @Nullable Promise<@Nullable Void> reader;

  private int readAhead = READ_AHEAD;
  private int needed;
  private boolean paused;
  private boolean ended;
  private boolean endShown;
  private boolean closed;

  public StreamInput(Source source) {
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

  /** Suspends until the buffer holds this many bytes. Returns false if the stream ends first. */
  private boolean fill(int count) throws IOException {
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
  private void consumed() {
    if (buffer.size() < readAhead / 2) {
      setPaused(false);
    }
  }

  public int read(ByteBuffer into) throws IOException {
    Require.given(into, "buffer");
    int count = !into.hasRemaining() ? 0 : fill(1) ? buffer.moveTo(into) : -1;
    consumed();
    return count;
  }

  public byte[] readExactly(int count) throws IOException {
    if (Require.atLeast(0, count, "count") > source.readLimit()) {
      throw source.blame(
          new IOException(
              "readExactly was asked for "
                  + count
                  + " bytes, and its limit is "
                  + source.readLimit()
                  + ". If the length came from the other side, that may speak another protocol. "
                  + source.howToReadMore()));
    }
    if (!fill(count)) {
      throw source.blame(
          new EOFException(
              "The stream ended after "
                  + buffer.size()
                  + " of the "
                  + count
                  + " bytes that readExactly needs."));
    }
    return take(count, 0);
  }

  public @Nullable String readLine() throws IOException {
    int at = find(LINE_FEED, 1);
    if (at < 0 && buffer.isEmpty()) {
      return null;
    }
    if (at < 0) {
      source.checkLastLine(buffer.size());
    }
    int length = at < 0 ? buffer.size() : at > 0 && buffer.get(at - 1) == '\r' ? at - 1 : at;
    checkLength(length);
    return new String(take(length, at < 0 ? 0 : at + 1 - length), UTF_8);
  }

  public byte @Nullable [] readUntil(byte[] delimiter) throws IOException {
    Require.atLeast(1, Require.given(delimiter, "delimiter").length, "The delimiter's length");
    int at = find(delimiter, 0);
    if (at < 0 && buffer.isEmpty()) {
      return null;
    }
    if (at < 0) {
      throw source.blame(
          new EOFException(
              "The stream ended after "
                  + buffer.size()
                  + " bytes with no delimiter. Use read to get them."));
    }
    checkLength(at);
    return take(at, delimiter.length);
  }

  /** Returns -1 if the stream ends first. {@code slack} is what may precede it and not count. */
  private int find(byte[] delimiter, int slack) throws IOException {
    int from = 0;
    int at;
    while ((at = buffer.indexOf(delimiter, from)) < 0) {
      from = Math.max(0, buffer.size() - delimiter.length + 1);
      checkLength(from - slack);
      if (!fill(buffer.size() + 1)) {
        break;
      }
    }
    return at;
  }

  private void checkLength(int length) throws IOException {
    if (length > source.lineLimit()) {
      throw source.blame(source.lineTooLong());
    }
  }

  private byte[] take(int count, int skipped) {
    byte[] taken = buffer.take(count);
    buffer.drop(skipped);
    consumed();
    return taken;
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
