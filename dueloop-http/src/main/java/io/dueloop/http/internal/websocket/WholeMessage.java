package io.dueloop.http.internal.websocket;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dueloop.http.WebSocket;

/** What is behind a {@link WebSocket.Message}. */
public record WholeMessage(boolean isText, @SuppressWarnings("ArrayRecordComponent") byte[] bytes)
    implements WebSocket.Message {
  @Override
  public String text() {
    return new String(bytes, UTF_8);
  }

  @Override
  public String toString() {
    return "Message[" + bytes.length + (isText ? " bytes of text]" : " bytes]");
  }
}
