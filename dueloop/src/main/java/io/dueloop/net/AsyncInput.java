package io.dueloop.net;

import io.dueloop.EventLoop;
import io.dueloop.internal.util.Require;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Bytes for tasks to read: a {@link Connection}, a child process's output, or a blocking stream.
 * Only its loop's owner may use it.
 *
 * <p>Reads suspend until they have what they need, and throw {@link IllegalStateException} outside
 * a task. One task may read at a time. A read that is cancelled or throws has consumed nothing.
 * Bytes that arrived before a failure can still be read.
 */
public interface AsyncInput extends AutoCloseable {
  /**
   * Reads a blocking stream, such as standard input or a file, for the loop that runs this code.
   * This call does not suspend.
   *
   * <p>From now on a pooled thread reads ahead in blocks, by at most about 400 KiB. The stream is
   * closed at its end, by {@link #close}, or with the loop. If closing does not wake a blocked
   * read, as with standard input, that daemon thread stays until the read returns. A line may have
   * 8 MiB. Virtual time does not wait for the stream.
   *
   * @throws IllegalStateException outside a callback or a task
   * @throws UnsupportedOperationException in a simulation
   */
  static AsyncInput from(InputStream blocking) {
    return BlockingInput.start(EventLoop.current(), Require.given(blocking, "blocking"));
  }

  /**
   * Reads at least one byte if there is room, and returns how many, or -1 at the end of the stream.
   */
  int read(ByteBuffer into) throws IOException;

  /**
   * Reads exactly {@code count} bytes. Memory is taken as they arrive, not in advance.
   *
   * @throws EOFException if the stream ends first
   * @throws IOException at once, if {@code count} is above the limit, which is 64 MiB by default
   */
  byte[] readExactly(int count) throws IOException;

  /**
   * Reads a line of UTF-8 that ends in LF or CRLF, and returns it without that. Malformed bytes
   * become U+FFFD. Returns null at the end of the stream. The last line of a file or a pipe needs
   * no line feed, but that of a {@link Connection#readLine Connection} does.
   *
   * @throws LineTooLongException if the line is longer than this stream's limit
   */
  @Nullable String readLine() throws IOException;

  /**
   * Reads through the delimiter, and returns what came before it, or null at the end of the stream.
   *
   * @throws EOFException if the stream ends after some bytes and before the delimiter
   * @throws LineTooLongException if there are more of them than this stream's limit on a line
   */
  byte @Nullable [] readUntil(byte[] delimiter) throws IOException;

  /**
   * Writes the rest of the stream to {@code to} as it arrives, and returns how many bytes that was.
   * It suspends, holds at most 64 KiB, and lets the loop run even if neither side ever has to wait.
   * It neither flushes nor closes.
   *
   * <p>If it is cancelled or throws, it has read and written nothing, or else it has {@linkplain
   * AsyncOutput#abort failed the output}, so that a part cannot pass for the whole.
   */
  default long transferTo(AsyncOutput to) throws IOException {
    return Transfer.copy(this, Require.given(to, "to"));
  }

  /** Drops what is unread. It does not suspend; a read that waits throws. */
  @Override
  void close();
}
