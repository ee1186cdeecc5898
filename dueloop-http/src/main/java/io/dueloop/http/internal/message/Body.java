package io.dueloop.http.internal.message;

import io.dueloop.http.BodyWriter;
import io.dueloop.http.WebSocketHandler;
import java.nio.file.Path;

/** What follows a message's headers. */
public sealed interface Body {
  Body NONE = new Bytes(new byte[0]);

  /** Bytes in memory. They can be sent again. */
  record Bytes(@SuppressWarnings("ArrayRecordComponent") byte[] bytes) implements Body {}

  /** A file, which is opened for each use. It can be sent again. */
  record File(Path path) implements Body {}

  /** The user's code, which may not give the same bytes twice. */
  record Streamed(BodyWriter writer) implements Body {}

  /** Bytes that are still coming from a peer. */
  record Received(BodyInput input) implements Body {}

  /** In place of a body, the connection switches to WebSocket. */
  record Upgrade(WebSocketHandler handler) implements Body {}
}
