package io.dueloop.http;

import io.dueloop.http.internal.message.ResponseMessage;
import io.dueloop.internal.util.Require;
import io.dueloop.net.AsyncInput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP response, to send or as received. Each {@code with} method returns a changed copy. Only
 * {@link #bytes} and {@link #text()} may suspend, and a cancelled call loses no bytes. Any thread
 * may use it, but a received body belongs to the loop that received it.
 */
public sealed interface Response extends AutoCloseable permits ResponseMessage {
  /**
   * A response with no headers and no body.
   *
   * @throws IllegalArgumentException unless the status is from 200 to 999
   */
  static Response of(int status) {
    return ResponseMessage.of(status);
  }

  /** 200, with plain text. */
  static Response text(String text) {
    return ResponseMessage.TEXT.withBody(text);
  }

  /** 200, with text that is JSON already. */
  static Response json(String json) {
    return ResponseMessage.JSON.withBody(json);
  }

  /**
   * 200, with a file that goes by {@code sendFile}, and the type that its name suggests. The server
   * opens it, and answers 404 if it is no regular file.
   */
  static Response file(Path file) {
    return ResponseMessage.file(file);
  }

  /** 200, with a stream of server-sent events. */
  static Response events(EventWriter events) {
    Require.given(events, "events");
    return of(200)
        .withHeader("Content-Type", "text/event-stream")
        .withHeader("Cache-Control", "no-cache")
        .withHeader("X-Accel-Buffering", "no") // Or nginx would hold the events back.
        .withBody(out -> events.writeTo(new EventOutput(out)));
  }

  /**
   * Switches to WebSocket, and runs the handler. The server refuses a request that does not ask for
   * that, or that a browser sent from {@linkplain HttpOptions#withAllowedOrigins another origin}.
   * To choose a subprotocol, set the {@code Sec-WebSocket-Protocol} header.
   */
  static Response webSocket(WebSocketHandler handler) {
    return ResponseMessage.webSocket(handler);
  }

  /** The status, such as 200. */
  int status();

  /** A copy with another status, from 200 to 999. */
  Response withStatus(int status);

  /** The first value of a header, or null. Names match in any letter case. */
  @Nullable String header(String name);

  /** All the values of a header, one for each of its lines. */
  List<String> headers(String name);

  /** All the headers, in a map whose keys match in any letter case. */
  Map<String, List<String>> headers();

  /**
   * A copy in which the header has only this value.
   *
   * @throws IllegalArgumentException if the name is no token, or the value has a line break,
   *     another control character, or a character above U+00FF
   */
  Response withHeader(String name, String value);

  /** As {@link #withHeader}, but it keeps the header's other values. */
  Response withAddedHeader(String name, String value);

  /** A copy without that header. */
  Response withoutHeader(String name);

  /** A copy with this body, in UTF-8. Unless a {@code Content-Type} is set, it is plain text. */
  Response withBody(String text);

  /** A copy with this body. The array is not copied, so leave it unchanged. */
  Response withBody(byte[] bytes);

  /**
   * A copy whose body is written as it is sent: in chunks, unless you set a {@code Content-Length}.
   */
  Response withBody(BodyWriter streamed);

  /**
   * The body as a stream, for tasks. A body that was received can be streamed once, and its reads
   * throw if it was cut short. This call does not suspend.
   */
  AsyncInput body();

  /**
   * The whole body. It suspends until that has come, and may be called again, also after a
   * cancellation.
   *
   * @throws IOException if the body was cut short, or is above {@link HttpOptions#withBodyLimit}
   */
  byte[] bytes() throws IOException;

  /** As {@link #bytes}, decoded in the charset of the {@code Content-Type}, or else as UTF-8. */
  String text() throws IOException;

  /**
   * Gives up what is unread of a received body, and its connection. A body that was read to its end
   * needs no close. A copy with another body still closes the received one, and a server closes
   * each response that it is given. It does not suspend.
   */
  @Override
  void close();
}
