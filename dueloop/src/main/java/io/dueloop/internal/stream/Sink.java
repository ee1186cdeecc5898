package io.dueloop.internal.stream;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link StreamOutput} writes to. It tells that when to pause, when bytes have gone, and
 * when it has failed or closed.
 */
public interface Sink extends Endpoint {

  /** Takes all the remaining bytes. Once it {@link #isClosing}, it drops them. */
  void send(ByteBuffer data);

  /**
   * Returns what to {@link #send} in place of {@code first}, which is small. The sink may add the
   * start of {@code next} to it, and take that from there.
   */
  default ByteBuffer join(ByteBuffer first, ByteBuffer next) {
    return first;
  }

  /** How many bytes the kernel has not taken yet. Encryption may add to them. */
  long backlog();

  /** The backlog above which it pauses its writers. */
  int highWaterMark();

  /** Fails now, so that the reader cannot take what it has got for the whole. */
  void cutShort(IOException cause);

  /** Ends the output, after what was sent. */
  void endOutput();

  /** Whether it has failed or was closed. */
  boolean isClosing();

  @Nullable IOException failure();

  /** An exception of the type that suits this sink. */
  IOException newException(String message);

  /** Wraps work for this sink, so that reports name it. */
  Runnable job(Runnable work);
}
