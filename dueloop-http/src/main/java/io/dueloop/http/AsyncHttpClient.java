package io.dueloop.http;

import io.dueloop.http.internal.client.Client;
import io.dueloop.http.internal.message.RequestMessage;
import io.dueloop.http.internal.wire.Codec;
import io.dueloop.internal.util.Require;
import java.io.IOException;

/**
 * An HTTP/1.1 client for tasks, which pools its connections.
 *
 * <pre>{@code
 * try (AsyncHttpClient client = AsyncHttpClient.create()) {
 *   String page = client.handle(Request.get("https://example.com/")).text();
 * }
 * }</pre>
 *
 * <p>It belongs to the first loop that sends a request with it, and any number of that loop's tasks
 * may share it. A call that is cancelled leaks nothing, though the server may have got the request.
 */
public final class AsyncHttpClient implements Handler, AutoCloseable {
  private final Client client;

  private AsyncHttpClient(HttpOptions options) {
    client = new Client(options.settings);
  }

  /** A client with the default options. Any thread may call this, and it does not suspend. */
  public static AsyncHttpClient create() {
    return create(HttpOptions.defaults());
  }

  /** As {@link #create()}, with options. */
  public static AsyncHttpClient create(HttpOptions options) {
    Codec.preload();
    return new AsyncHttpClient(Require.given(options, "options"));
  }

  /**
   * Sends a request, follows redirects, and suspends until the response's headers have come. Any
   * status is a result. Read the response's body to its end or close it, to free its connection.
   *
   * <p>A streamed body is written by a task of its own, so the response may come before its end.
   *
   * <p>Once a response of 300 or above has ended, the rest of the upload is cancelled. After a 2xx
   * it goes on. With the header {@code Expect: 100-continue}, the body waits for the server's
   * consent, for a second at most.
   *
   * @throws IOException if there is no well-formed response, or the client is closed
   * @throws IllegalArgumentException unless the URL is {@code http} or {@code https} and has a host
   * @throws IllegalStateException outside a task of the client's loop
   */
  @Override
  public Response handle(Request request) throws IOException {
    return client.send((RequestMessage) Require.given(request, "request"));
  }

  /** Opens a WebSocket to a {@code ws} or {@code wss} URL. See {@link #webSocket(Request)}. */
  public WebSocket webSocket(String url) throws IOException {
    return webSocket(Request.get(url));
  }

  /**
   * Opens a WebSocket with this request's URL and headers, and suspends for the handshake. It
   * follows no redirect. The socket has a connection of its own, which takes no place in the pool
   * and stays open if the client is closed.
   *
   * @throws IOException if the server does not switch to WebSocket
   * @throws IllegalArgumentException unless the request is a GET with no body
   * @throws IllegalStateException outside a task of the client's loop
   */
  public WebSocket webSocket(Request request) throws IOException {
    return client.webSocket((RequestMessage) Require.given(request, "request"));
  }

  /**
   * Closes the pool's connections. Requests that are under way throw, and so do reads of bodies
   * that have not arrived. It does not suspend.
   *
   * @throws IllegalStateException off the client's loop, unless that is closed
   */
  @Override
  public void close() {
    client.close();
  }
}
