package io.dueloop.http.websocket;

import static java.util.Objects.requireNonNull;

import io.dueloop.http.Http;
import io.dueloop.http.HttpOptions;
import io.dueloop.http.Response;
import io.dueloop.http.WebSocket;
import io.dueloop.http.WebSocketHandler;
import io.dueloop.net.Server;
import io.dueloop.task.Promise;
import io.dueloop.testing.LoopFixture;
import java.io.IOException;
import java.net.InetSocketAddress;

/** A server on loopback, in virtual time. */
abstract class WebSocketFixture extends LoopFixture {
  static final InetSocketAddress ANY_PORT = new InetSocketAddress("127.0.0.1", 0);
  static final HttpOptions DEFAULTS = HttpOptions.defaults();

  static void echo(WebSocket socket) throws IOException {
    for (WebSocket.Message message; (message = socket.receive()) != null; ) {
      if (message.isText()) {
        socket.send(message.text());
      } else {
        socket.send(message.bytes());
      }
    }
  }

  static WebSocket.Message next(WebSocket socket) throws IOException {
    return requireNonNull(socket.receive());
  }

  static Server listen(HttpOptions options, WebSocketHandler handler) throws IOException {
    return Http.listen(ANY_PORT, options, request -> Response.webSocket(handler));
  }

  static String url(String scheme, Server server) {
    return scheme + "://127.0.0.1:" + ((InetSocketAddress) server.address()).getPort() + "/";
  }

  static RawPeer serve(HttpOptions options, WebSocketHandler handler) throws IOException {
    return RawPeer.open(listen(options, handler), RawPeer.REQUEST);
  }

  /** Done when the handler has ended, with the virtual time in milliseconds. */
  final Promise<Long> ended = new Promise<>(loop);

  final WebSocketHandler timed(WebSocketHandler handler) {
    return socket -> {
      try {
        handler.run(socket);
      } finally {
        ended.complete(loop.time() / 1_000_000);
      }
    };
  }
}
