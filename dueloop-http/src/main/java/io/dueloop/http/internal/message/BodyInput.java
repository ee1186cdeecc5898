package io.dueloop.http.internal.message;

import io.dueloop.http.HttpException;
import io.dueloop.internal.stream.BufferedInput;
import io.dueloop.internal.stream.ReadLimits;
import io.dueloop.internal.util.ByteQueue;
import io.dueloop.net.AsyncInput;
import io.dueloop.net.LineTooLongException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A body that tasks read. A subclass fetches its bytes, and learns when it is over. */
public abstract class BodyInput extends BufferedInput implements AsyncInput {
  /** There is no setting for it, so it has room for a large JSON document on one line. */
  private static final int LINE_LIMIT = 8 << 20;

  private static final int LARGEST_FETCH = 128 << 10;

  private static final ReadLimits LIMITS =
      new ReadLimits() {
        @Override
        public int lineLimit() {
          return LINE_LIMIT;
        }

        @Override
        public IOException lineTooLong() {
          return new LineTooLongException(LINE_LIMIT, "Use read to get it in parts.");
        }
      };

  private final int bodyLimit;
  private final long length;

  /**
   * The result of {@link #readAll}, which is kept so that middleware and a handler can both ask.
   */
  private byte @Nullable [] whole;

  private @Nullable IOException failure;
  private long fetched;
  private boolean reading;
  private boolean ended;
  private boolean closed;

  /** {@code length} is what the sender has declared, or -1. */
  protected BodyInput(int bodyLimit, long length) {
    super(LIMITS);
    this.bodyLimit = bodyLimit;
    this.length = length;
  }

  /**
   * Suspends until it can add at least one byte, and adds no more than some tens of KiB. Returns
   * false at the end of the body, which may come together with its last bytes. If it is cancelled,
   * it has lost nothing.
   */
  protected abstract boolean fetch(ByteQueue into) throws IOException;

  /** Called once: at the body's end, or with false when it has failed or was closed before that. */
  protected abstract void finished(boolean atEnd);

  /** What to throw for a body above the limit. */
  protected IOException tooLarge(String message) {
    return new IOException(message);
  }

  /** The declared length, or -1 if there is none or a part has been read. */
  public final long length() {
    return fetched == buffer.size() ? length : -1;
  }

  /** The whole body, if {@link #readAll} has returned it. */
  public final byte @Nullable [] whole() {
    return whole;
  }

  @Override
  protected final boolean fill(int count) throws IOException {
    if (reading) {
      throw new IllegalStateException("Another task is reading this body. Let one task read it.");
    }
    reading = true;
    try {
      while (buffer.size() < count) {
        if (failure != null) {
          throw copyOf(failure);
        }
        if (ended) {
          return false;
        }
        fetchMore();
      }
      return true;
    } finally {
      reading = false;
    }
  }

  private void fetchMore() throws IOException {
    int before = buffer.size();
    boolean more;
    try {
      more = fetch(buffer);
    } catch (IOException e) {
      fail(e);
      throw e;
    }
    if (closed) {
      buffer.clear();
      return;
    }
    fetched += buffer.size() - before;
    if (!more) {
      ended = true;
      finished(true);
    }
  }

  private static IOException copyOf(IOException failure) {
    return failure instanceof HttpException refusal
        ? new HttpException(refusal.status(), String.valueOf(refusal.getMessage()))
        : new IOException(failure.getMessage(), failure);
  }

  protected final void fail(IOException cause) {
    if (failure == null) {
      failure = cause;
      if (!ended) {
        finished(false);
      }
    }
  }

  /** Reads all that is left. A body above the limit fails for good. */
  public final byte[] readAll() throws IOException {
    if (whole == null) {
      makeRoomForAll();
      if (length() > bodyLimit || fill(Math.min(bodyLimit, Integer.MAX_VALUE - 1) + 1)) {
        IOException refusal =
            tooLarge(
                "The body has more than "
                    + bodyLimit
                    + " bytes. Stream it with body(), or raise HttpOptions.withBodyLimit.");
        fail(refusal);
        buffer.clear();
        throw refusal;
      }
      whole = buffer.take(buffer.size());
    }
    return whole;
  }

  /**
   * Spares a large body most of its copies, and keeps its buffer from doubling far past the limit.
   * Any peer can declare a length, so the memory is taken only once a good part has come.
   */
  private void makeRoomForAll() throws IOException {
    long size = length();
    if (size < 0) {
      if (bodyLimit < Integer.MAX_VALUE / 2 && fill(bodyLimit / 4)) {
        buffer.reserve(bodyLimit + Math.min(bodyLimit, LARGEST_FETCH));
      }
    } else if (size <= bodyLimit && fill((int) size / 8)) {
      buffer.reserve((int) size);
    }
  }

  @Override
  public final void close() {
    closed = true;
    buffer.clear();
    fail(new IOException("The body is closed. Read it before its response is closed or sent."));
  }
}
