package io.dueloop.http;

import io.dueloop.http.internal.websocket.Session;
import io.dueloop.http.internal.websocket.WholeMessage;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * One end of a WebSocket. Only its loop's owner may use it, and any number of that loop's tasks may
 * send at once. Only {@link #receive} and {@code send} suspend, and they throw {@link
 * IllegalStateException} outside a task.
 *
 * <p>It answers pings and the peer's close by itself, and {@linkplain HttpOptions#withPingTimeout
 * drops a dead peer}. It reads about 64 KiB of messages ahead of {@link #receive}, and then lets
 * the peer wait.
 */
public sealed interface WebSocket extends AutoCloseable permits Session {
  /** A whole message, however many frames it came in. Any thread may use it. */
  sealed interface Message permits WholeMessage {
    /** Whether it was sent as text, in which case it is valid UTF-8. */
    boolean isText();

    /** Its bytes as UTF-8. In a binary message, malformed bytes become U+FFFD. */
    String text();

    /** Its bytes. The array is the message's own, and not a copy. */
    byte[] bytes();
  }

  /**
   * Suspends until the next message has come. Returns null once the peer has closed, with any code.
   * A call that is cancelled has taken nothing.
   *
   * @throws IOException after the messages that came before, if the connection ended with no close
   *     frame, or the peer fell silent, broke the protocol or passed {@link
   *     HttpOptions#withMessageLimit}
   */
  @Nullable Message receive() throws IOException;

  /**
   * Sends a text message. It suspends while the peer is slow to take earlier messages, and returns
   * once this one is queued. A call that is cancelled has sent nothing, and the socket stays
   * usable, unless you have lowered {@link io.dueloop.net.NetOptions#withHighWaterMark}: then it
   * may fail instead.
   *
   * @throws IOException if either side has closed, or the connection has failed
   */
  void send(String text) throws IOException;

  /** As {@link #send(String)}, for a binary message. It is done with the array when it returns. */
  void send(byte[] bytes) throws IOException;

  /**
   * Starts to close, and does not suspend. Earlier messages are still sent, and {@link #receive}
   * goes on until the peer answers. A peer that has been sent everything gets 5 seconds for that.
   * Only the first close counts.
   *
   * @param code 1000 to 1003, 1007 to 1014, or one of your own from 3000 to 4999
   * @param reason text for the peer, which is cut to the 123 bytes that a close frame holds
   * @throws IllegalArgumentException if the code is none of those
   */
  void close(int code, String reason);

  /** As {@link #close(int, String)}, with 1000 and no reason. */
  @Override
  void close();

  /**
   * The code in the peer's close frame. It is 1005 if that had none, 1006 if the socket ended with
   * no such frame, and 0 until either happens. After 1006, messages that were sent may be lost.
   */
  int closeCode();

  /** The reason in the peer's close frame, or an empty string. */
  String closeReason();

  /** The subprotocol that the server chose in {@code Sec-WebSocket-Protocol}, or null. */
  @Nullable String subprotocol();
}
