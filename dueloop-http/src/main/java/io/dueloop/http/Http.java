package io.dueloop.http;

import io.dueloop.LoopGroup;
import io.dueloop.http.internal.server.HttpService;
import io.dueloop.http.internal.wire.Codec;
import io.dueloop.internal.util.Require;
import io.dueloop.net.Net;
import io.dueloop.net.Server;
import java.io.IOException;
import java.net.SocketAddress;

/**
 * HTTP/1.1 servers for tasks.
 *
 * <pre>{@code
 * Router routes = new Router().get("/hello/{name}", request -> Response.text(request.param("name")));
 * Http.listen(new InetSocketAddress(8080), routes).serveForever(Duration.ofSeconds(25));
 * }</pre>
 *
 * <p>Each request is handled in a task that starts with the context of {@code listen}, and holds
 * nothing of an earlier request. What a handler throws gives a 500 and goes to the loop's exception
 * handler, unless it is an {@link HttpException} or the client is to blame.
 *
 * <p>Once the server {@linkplain Server#stopping stops accepting}, it closes the connections that
 * have no request, answers the others with {@code Connection: close}, and ends WebSockets with
 * 1001.
 */
public final class Http {
  private Http() {}

  /**
   * Listens on the loop that runs this code. It does not suspend.
   *
   * @throws IllegalStateException outside a callback or a task
   */
  public static Server listen(SocketAddress at, Handler handler) throws IOException {
    return listen(at, HttpOptions.defaults(), handler);
  }

  /** As {@link #listen(SocketAddress, Handler)}, with options, such as TLS or other limits. */
  public static Server listen(SocketAddress at, HttpOptions options, Handler handler)
      throws IOException {
    HttpService service = service(options, handler);
    return Net.listen(at, options.settings.net, service);
  }

  /**
   * As {@link #listen(SocketAddress, HttpOptions, Handler)}, but gives the connections to the
   * group's loops in turn. So the handler runs on several threads at once, and what it shares must
   * be thread-safe. The server itself belongs to the loop that runs this code.
   */
  public static Server listen(
      LoopGroup group, SocketAddress at, HttpOptions options, Handler handler) throws IOException {
    HttpService service = service(options, handler);
    return Net.listen(group, at, options.settings.net, service);
  }

  private static HttpService service(HttpOptions options, Handler handler) {
    Codec.preload();
    return new HttpService(
        Require.given(options, "options").settings, Require.given(handler, "handler"));
  }
}
