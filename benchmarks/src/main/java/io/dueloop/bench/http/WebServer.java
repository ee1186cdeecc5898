package io.dueloop.bench.http;

import io.dueloop.bench.harness.ServerTrial;
import java.time.Duration;
import java.util.List;

/**
 * The contenders' HTTP servers, each with its own router and its default settings. Their routes:
 *
 * <ul>
 *   <li>{@code /plain} answers at once, and {@code /wait} after a millisecond;
 *   <li>{@code /upload} reads a whole body, and {@code /download} answers with 1 MiB;
 *   <li>{@code /feed} is a WebSocket that passes each message on to all its peers.
 * </ul>
 */
enum WebServer {
  DUELOOP,
  HELIDON,
  JETTY,
  VERTX_AWAIT,
  VERTX_CALLBACKS,
  BARE;

  static final String GREETING = "Hello, world!";
  static final Duration WAIT = Duration.ofMillis(1);
  static final int LARGE = 1 << 20;

  List<String> command(List<String> flags) {
    return ServerTrial.java(flags, WebServer.class, name());
  }

  /** Takes the server's name. */
  public static void main(String[] arguments) throws Exception {
    System.out.println(
        switch (valueOf(arguments[0])) {
          case DUELOOP -> DueloopRoutes.listen();
          case HELIDON -> ThreadedRoutes.helidon();
          case JETTY -> ThreadedRoutes.jetty();
          case VERTX_AWAIT -> VertxRoutes.awaiting();
          case VERTX_CALLBACKS -> VertxRoutes.withCallbacks();
          case BARE -> BareServer.listen();
        });
    System.in.readAllBytes(); // Until the client has gone.
    System.exit(0);
  }
}
