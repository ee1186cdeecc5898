package io.dueloop.http;

import io.dueloop.http.internal.message.RequestMessage;
import io.dueloop.net.AsyncInput;
import io.dueloop.task.Awaitable;
import java.io.IOException;
import java.net.SocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP request, to send or as received. Each {@code with} method returns a changed copy. Only
 * {@link #bytes}, {@link #text} and {@link #form} may suspend, and a cancelled call loses no bytes.
 * Any thread may use it, but a received body belongs to the loop that received it, and can be read
 * until the response has been sent.
 */
public sealed interface Request permits RequestMessage {
  /** A GET. See {@link #of}. */
  static Request get(String url) {
    return of("GET", url);
  }

  /**
   * A request with no headers and no body. A client needs an {@code http} or {@code https} URL. To
   * call a handler in a test, a path will do. Spaces and other characters that a URL cannot hold
   * are percent-encoded.
   *
   * @throws IllegalArgumentException if the method is no token, or the URL is malformed or has a
   *     line break
   */
  static Request of(String method, String url) {
    return RequestMessage.of(method, url);
  }

  /** The method, such as {@code GET}. */
  String method();

  /** The URL. For a server that is usually only the path and the query. */
  URI uri();

  /** The path, percent-decoded, or "/" if there is none. */
  String path();

  /**
   * The decoded part of the path that matched {@code {name}} in a {@link Router}'s route.
   *
   * @throws IllegalArgumentException if the route has no such parameter
   */
  String param(String name);

  /** The first decoded value of a name in the query, or null. */
  @Nullable String query(String name);

  /** All the decoded values of a name in the query. */
  List<String> queries(String name);

  /**
   * The decoded fields of a URL-encoded form in the body. It reads as {@link #bytes} does.
   *
   * @throws HttpException 415 if the body has another type, 400 if it is malformed, or 413 if it
   *     has more than 10,000 fields
   */
  Map<String, List<String>> form() throws IOException;

  /** The address of the client, or null if no server received this request. */
  @Nullable SocketAddress remoteAddress();

  /**
   * Done once the client has left or ended its output, which look alike, for a long poll to wait
   * for beside its event. It never fails, and cancelling it closes nothing. For a request that no
   * server received, it is never done. Only a task or a callback of the request's loop may call it.
   */
  Awaitable<@Nullable Void> disconnected();

  /** A copy for another URL, without the {@code Host} header, as a proxy needs it. */
  Request withUrl(String url);

  /** A copy whose body is a file, which is opened when the request is sent. */
  Request withBody(Path file);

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
  Request withHeader(String name, String value);

  /** As {@link #withHeader}, but it keeps the header's other values. */
  Request withAddedHeader(String name, String value);

  /** A copy without that header. */
  Request withoutHeader(String name);

  /** A copy with this body, in UTF-8. Unless a {@code Content-Type} is set, it is plain text. */
  Request withBody(String text);

  /** A copy with this body. The array is not copied, so leave it unchanged. */
  Request withBody(byte[] bytes);

  /**
   * A copy whose body is written as it is sent: in chunks, unless you set a {@code Content-Length}.
   */
  Request withBody(BodyWriter streamed);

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
}
