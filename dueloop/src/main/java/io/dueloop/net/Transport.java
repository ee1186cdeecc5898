package io.dueloop.net;

import io.dueloop.task.Awaitable;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * A connection as its {@link Protocol} sees it. No method suspends. Only the loop's owner may use
 * it.
 */
public sealed interface Transport extends AutoCloseable permits SocketTransport {
  /**
   * Sends all the remaining bytes, and copies those that the socket does not take at once. A
   * failure goes to {@link Protocol#closed}; once the connection {@link #isClosing}, bytes are
   * dropped. What the peer sent before a write failed is still received first. If reading is
   * paused, that waits for {@link #resumeReading}, within {@link NetOptions#withCloseTimeout}.
   *
   * @throws IllegalStateException after {@link #shutdownOutput}
   */
  void write(ByteBuffer data);

  /** How many written bytes the socket has not taken yet. */
  int unsentBytes();

  /** Calls {@link Protocol#received} no more until {@link #resumeReading}, which slows the peer. */
  void pauseReading();

  /** Undoes {@link #pauseReading}. */
  void resumeReading();

  /** Sends the end of the stream after what was written, and goes on reading. */
  void shutdownOutput();

  /**
   * Switches to TLS after what was written. Called from {@link Protocol#received}, it takes the
   * bytes that are left in the buffer for the handshake. What is written from now on is encrypted.
   *
   * @return the end of the handshake; its failure or cancellation closes the connection
   * @throws IllegalStateException if the connection has TLS already
   */
  Awaitable<SSLSession> startTls(Tls tls);

  /** Stops reading, sends what was written, and closes, as {@link Connection#close} does. */
  @Override
  void close();

  /** Closes now. Unsent bytes are dropped, and a TCP peer sees a reset. */
  void abort();

  /**
   * Whether it was closed or aborted, or has failed. After a failed write, input may still come.
   */
  boolean isClosing();

  /** The peer's address, even after closing. */
  SocketAddress remoteAddress();

  /** This side's address, even after closing. */
  SocketAddress localAddress();

  /**
   * The TLS session, with the peer's certificates and the requested names; null if there is none.
   */
  @Nullable SSLSession tlsSession();

  /** The protocol that ALPN chose, or null. */
  @Nullable String applicationProtocol();
}
