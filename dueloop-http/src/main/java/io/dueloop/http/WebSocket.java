package io.dueloop.http;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One end of a WebSocket. Only its loop's owner may use it. */
public interface WebSocket extends AutoCloseable {
  /** A whole message. */
  interface Message {
    /** Whether it was sent as text. */
    boolean isText();

    /** Its bytes as UTF-8. */
    String text();

    /** Its bytes. */
    byte[] bytes();
  }

  /** Suspends until the next message has come. Returns null after a clean close. */
  @Nullable Message receive() throws IOException;

  /** Sends a text message, and suspends while the peer is slow. */
  void send(String text) throws IOException;

  /** Sends a binary message, and suspends while the peer is slow. */
  void send(byte[] bytes) throws IOException;

  /** Closes with this code and reason. */
  void close(int code, String reason);

  /** Closes with 1000. */
  @Override
  void close();
}
