package io.dueloop.net;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The callbacks of one connection. They run on its loop, in this order: {@link #connected}, any
 * number of {@link #received}, {@link #endOfStream} at most once, and {@link #closed}. What one of
 * them throws goes to the loop's exception handler, and aborts the connection.
 */
@FunctionalInterface
public interface Protocol {
  /** The connection is open, and its TLS handshake, if any, is done. */
  default void connected(Transport transport) {}

  /**
   * Bytes have arrived. The loop's connections share the buffer, so copy what you need before
   * returning: whatever is left in it is dropped.
   */
  void received(Transport transport, ByteBuffer data);

  /** The peer will send no more. The default closes; override it to go on writing. */
  default void endOfStream(Transport transport) {
    transport.close();
  }

  /**
   * The peer is slow, and unsent bytes have passed the high-water mark. Stop writing until {@link
   * #resumeWriting}; a server that only answers can call {@link Transport#pauseReading}. This is
   * called from within {@link Transport#write}.
   */
  default void pauseWriting(Transport transport) {}

  /** Unsent bytes are down to a quarter of the high-water mark. */
  default void resumeWriting(Transport transport) {}

  /**
   * The socket is closed. This is the last call, and comes once if {@link #connected} came.
   *
   * @param failure what ended it, or null if this side closed or aborted it
   */
  default void closed(Transport transport, @Nullable IOException failure) {}
}
