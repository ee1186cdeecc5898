package io.dueloop.http;

import io.dueloop.http.internal.message.Settings;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.Require;
import io.dueloop.net.NetOptions;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/**
 * The settings of a server or a client. It is immutable, so any thread may use it: each {@code
 * with} method returns a changed copy, and none suspends. Time limits read the loop's clock, and
 * {@link io.dueloop.task.Timeout#NEVER} lifts one.
 */
public final class HttpOptions {
  private static final HttpOptions DEFAULTS = new HttpOptions(Settings.DEFAULTS);

  final Settings settings;

  private HttpOptions(Settings settings) {
    this.settings = settings;
  }

  /** The defaults, which each {@code with} method states. */
  public static HttpOptions defaults() {
    return DEFAULTS;
  }

  /**
   * The options of the connections. Their TLS makes a server speak HTTPS. A client uses it for
   * {@code https} URLs alone, in place of the JVM's trust.
   */
  public HttpOptions withNet(NetOptions net) {
    return with(copy -> copy.net = Require.given(net, "net"));
  }

  /**
   * The most bytes in a message's first line and headers. Past it a server answers 431, or 414 if
   * the first line alone is too long. The default is 32 KiB.
   */
  public HttpOptions withHeaderLimit(int bytes) {
    return with(copy -> copy.headerLimit = Require.atLeast(1, bytes, "bytes"));
  }

  /**
   * How long a server waits for a request's headers: from the accept, or from the first byte of a
   * later request. The default is 30 seconds.
   */
  public HttpOptions withHeaderTimeout(Duration limit) {
    return with(copy -> copy.headerTimeout = positive(limit));
  }

  /**
   * The most bytes that {@code bytes()} and {@code text()} return, counted after inflating. Past it
   * a server answers 413. A streamed body has no limit. The default is 16 MiB.
   */
  public HttpOptions withBodyLimit(int bytes) {
    return with(copy -> copy.bodyLimit = Require.atLeast(0, bytes, "bytes"));
  }

  /**
   * How long a body may stand still, in either direction, and how long a client waits for a
   * response's headers. The default is 60 seconds.
   */
  public HttpOptions withStallTimeout(Duration limit) {
    return with(copy -> copy.stallTimeout = positive(limit));
  }

  /** How long a connection is kept open between two requests. The default is 75 seconds. */
  public HttpOptions withIdleTimeout(Duration limit) {
    return with(copy -> copy.idleTimeout = positive(limit));
  }

  /**
   * The most bytes in a WebSocket message. A larger one closes the socket with 1009. The default is
   * 16 MiB.
   */
  public HttpOptions withMessageLimit(int bytes) {
    return with(copy -> copy.messageLimit = Require.atLeast(1, bytes, "bytes"));
  }

  /**
   * How long a WebSocket's peer may be silent before it gets a ping, and then again before it is
   * dropped. The default is 30 seconds.
   */
  public HttpOptions withPingTimeout(Duration limit) {
    return with(copy -> copy.pingTimeout = positive(limit));
  }

  /**
   * The other origins, such as "https://app.example.com", whose pages may open a WebSocket, or "*"
   * for any. By default only the server's own may.
   */
  public HttpOptions withAllowedOrigins(String... origins) {
    return with(copy -> copy.allowedOrigins = List.of(origins));
  }

  /** Makes a server cancel a handler whose client has left. By default the handler goes on. */
  public HttpOptions withCancelOnDisconnect() {
    return with(copy -> copy.cancelsOnDisconnect = true);
  }

  /**
   * How many connections a client has to one origin. Further requests wait in order. The default is
   * 100.
   */
  public HttpOptions withMaxConnectionsPerOrigin(int most) {
    return with(copy -> copy.connectionsPerOrigin = Require.atLeast(1, most, "most"));
  }

  /** How many redirects a client follows. With 0 it returns them. The default is 10. */
  public HttpOptions withMaxRedirects(int most) {
    return with(copy -> copy.redirects = Require.atLeast(0, most, "most"));
  }

  private static Duration positive(Duration limit) {
    return Duration.ofNanos(Nanos.positive(limit, "limit"));
  }

  private HttpOptions with(Consumer<Settings> change) {
    Settings copy = settings.copy();
    change.accept(copy);
    return new HttpOptions(copy);
  }
}
