package io.dueloop.internal.stream;

import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.util.ByteQueue;
import io.dueloop.internal.util.Require;
import io.dueloop.internal.util.SpareArrays;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The reads of an {@code AsyncInput}, over a buffer. Bytes leave it only when a read succeeds. */
public abstract class BufferedInput {
  private static final byte[] LINE_FEED = {'\n'};

  protected final ByteQueue buffer = new ByteQueue();
  private final ReadLimits limits;

  protected BufferedInput(ReadLimits limits) {
    this.limits = limits;
  }

  /** For a stream that may carry bulk. Only that loop may use it afterwards. */
  public final void borrowArraysOf(Engine engine) {
    buffer.borrowFrom(engine.shared(SpareArrays.class, SpareArrays::new));
  }

  /** Suspends until the buffer holds this many bytes. Returns false if the stream ends first. */
  protected abstract boolean fill(int count) throws IOException;

  /** A read has taken bytes from the buffer. */
  protected void consumed() {}

  public final int read(ByteBuffer into) throws IOException {
    Require.given(into, "buffer");
    int count = !into.hasRemaining() ? 0 : fill(1) ? buffer.moveTo(into) : -1;
    consumed();
    return count;
  }

  public final byte[] readExactly(int count) throws IOException {
    if (Require.atLeast(0, count, "count") > limits.readLimit()) {
      throw blame(
          new IOException(
              "readExactly was asked for "
                  + count
                  + " bytes, and its limit is "
                  + limits.readLimit()
                  + ". If the length came from the other side, that may speak another protocol. "
                  + limits.howToReadMore()));
    }
    if (!fill(count)) {
      throw blame(
          new EOFException(
              "The stream ended after "
                  + buffer.size()
                  + " of the "
                  + count
                  + " bytes that readExactly needs."));
    }
    return take(count, 0);
  }

  public final @Nullable String readLine() throws IOException {
    int at = find(LINE_FEED, 1);
    if (at < 0 && buffer.isEmpty()) {
      return null;
    }
    if (at < 0) {
      limits.checkLastLine(buffer.size());
    }
    int length = at < 0 ? buffer.size() : at > 0 && buffer.get(at - 1) == '\r' ? at - 1 : at;
    checkLength(length);
    String line = buffer.text(length);
    buffer.drop(at < 0 ? length : at + 1);
    consumed();
    return line;
  }

  public final byte @Nullable [] readUntil(byte[] delimiter) throws IOException {
    Require.atLeast(1, Require.given(delimiter, "delimiter").length, "The delimiter's length");
    int at = find(delimiter, 0);
    if (at < 0 && buffer.isEmpty()) {
      return null;
    }
    if (at < 0) {
      throw blame(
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
    if (length > limits.lineLimit()) {
      throw blame(limits.lineTooLong());
    }
  }

  private byte[] take(int count, int skipped) {
    byte[] taken = buffer.take(count);
    buffer.drop(skipped);
    consumed();
    return taken;
  }

  /** See {@link Endpoint#blame}. */
  protected IOException blame(IOException error) {
    return error;
  }
}
