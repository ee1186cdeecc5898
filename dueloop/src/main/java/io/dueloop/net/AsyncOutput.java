package io.dueloop.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dueloop.internal.util.Require;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Where tasks write bytes: a {@link Connection}, or a child process's input. Only its loop's owner
 * may use it.
 *
 * <p>Writes suspend while the reader is slow, and throw {@link IllegalStateException} outside a
 * task. They are done with the caller's buffer when they return. Small ones coalesce until the task
 * next suspends. Those of several tasks go out whole and in order.
 *
 * <p>A call that is cancelled has sent nothing, or else the output has failed. A write that fits
 * within the high-water mark never fails the output.
 */
public interface AsyncOutput extends AutoCloseable {
  /** Writes all the remaining bytes. */
  void write(ByteBuffer data) throws IOException;

  /** Writes all the bytes. */
  default void write(byte[] data) throws IOException {
    write(ByteBuffer.wrap(Require.given(data, "data")));
  }

  /** Writes the text as UTF-8. */
  default void write(String text) throws IOException {
    write(Require.given(text, "text").getBytes(UTF_8));
  }

  /**
   * Suspends until the kernel has all that was written before this call, which does not mean that
   * the other side has read it. Writes go out without this. Cancelling it drops nothing.
   *
   * <p>The default does nothing, which suits an implementation that holds no bytes back.
   *
   * @throws IOException if the output has failed or was closed, or that happens first
   */
  default void flush() throws IOException {}

  /** Sends the end of the stream after what was written, and may suspend like a write. */
  void shutdownOutput() throws IOException;

  /** Sends what was written and then closes. It does not suspend; calls that wait throw. */
  @Override
  void close();

  /**
   * Gives up an output that has got only a part of its data. It does not suspend. Unsent bytes are
   * dropped, later writes throw, and the reader is told if there is a way to. {@link
   * AsyncInput#transferTo} calls it when it stops half-way.
   *
   * <p>The default calls {@link #close}. Override it if the reader could take that for success.
   */
  default void abort() {
    close();
  }
}
