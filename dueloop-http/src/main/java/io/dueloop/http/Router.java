package io.dueloop.http;

import io.dueloop.http.internal.message.RequestMessage;
import io.dueloop.http.internal.server.Routes;
import io.dueloop.internal.util.Require;

/**
 * Chooses a handler by a request's method and path. Any thread may use it, so the loops of a group
 * can share one, and routes may be added while it serves. Only {@link #handle} may suspend.
 *
 * <p>Each segment of a route's path is one of three kinds. Where several routes match, the first
 * segment in which they differ decides, in this order:
 *
 * <ol>
 *   <li>Literal text matches a segment that decodes to it. A final slash counts.
 *   <li>{@code {name}} matches one segment that is not empty, and {@link Request#param} gives it
 *       decoded. It may then hold any character, even a slash, so it is no safe file name.
 *   <li>{@code {*name}}, at the end, matches all the rest, which may be empty. It is safe to
 *       resolve against a directory: a rest that is absolute or has a {@code ..} segment gets 400.
 * </ol>
 *
 * <p>An unknown path gets 404, and a known path with another method 405 with {@code Allow}. A route
 * for GET also answers HEAD, unless that has its own.
 */
public final class Router implements Handler {
  private final Routes routes = new Routes();

  /** A router with no routes. */
  public Router() {}

  /** Adds a {@link #route} for GET and HEAD. */
  public Router get(String path, Handler handler) {
    return route("GET", path, handler);
  }

  /** Adds a {@link #route} for POST. */
  public Router post(String path, Handler handler) {
    return route("POST", path, handler);
  }

  /** Adds a {@link #route} for PUT. */
  public Router put(String path, Handler handler) {
    return route("PUT", path, handler);
  }

  /** Adds a {@link #route} for PATCH. */
  public Router patch(String path, Handler handler) {
    return route("PATCH", path, handler);
  }

  /** Adds a {@link #route} for DELETE. */
  public Router delete(String path, Handler handler) {
    return route("DELETE", path, handler);
  }

  /**
   * Adds a route, such as {@code /users/{id}} or {@code /files/{*rest}}, and returns this router.
   *
   * @throws IllegalArgumentException if the method or the path is malformed, or another route
   *     matches the same requests
   */
  public Router route(String method, String path, Handler handler) {
    routes.add(method, Require.given(path, "path"), Require.given(handler, "handler"));
    return this;
  }

  /**
   * Calls the handler of the matching route in the calling task. So it suspends, and is cancelled,
   * as that handler is.
   */
  @Override
  public Response handle(Request request) throws Exception {
    return routes.dispatch((RequestMessage) Require.given(request, "request"));
  }
}
