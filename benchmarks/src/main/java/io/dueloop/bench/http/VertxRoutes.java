package io.dueloop.bench.http;

import io.dueloop.bench.harness.Fixtures;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.ThreadingModel;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.ServerWebSocket;
import java.util.ArrayList;
import java.util.List;

/** The routes of {@link WebServer} on one loop of Vert.x. */
final class VertxRoutes {
  private VertxRoutes() {}

  /** The two small routes, in a verticle on virtual threads. */
  static int awaiting() {
    Vertx vertx = Fixtures.newVertx();
    HttpServer server =
        vertx
            .createHttpServer()
            .requestHandler(
                request -> {
                  if ("/wait".equals(request.path())) {
                    vertx.timer(WebServer.WAIT.toMillis()).await();
                  }
                  request
                      .response()
                      .putHeader("Content-Type", "text/plain")
                      .end(WebServer.GREETING);
                });
    vertx
        .deployVerticle(
            context -> server.listen(0, "127.0.0.1"),
            new DeploymentOptions().setThreadingModel(ThreadingModel.VIRTUAL_THREAD))
        .await();
    return server.actualPort();
  }

  /** The large bodies and the feed. */
  static int withCallbacks() {
    Buffer large = Buffer.buffer(new byte[WebServer.LARGE]);
    List<ServerWebSocket> peers = new ArrayList<>();
    return Fixtures.newVertx()
        .createHttpServer()
        .requestHandler(request -> answer(request, large))
        .webSocketHandler(
            socket -> {
              peers.add(socket);
              socket.textMessageHandler(text -> peers.forEach(peer -> peer.writeTextMessage(text)));
            })
        .listen(0, "127.0.0.1")
        .await()
        .actualPort();
  }

  private static void answer(HttpServerRequest request, Buffer large) {
    if ("/download".equals(request.path())) {
      request.response().end(large);
    } else {
      request
          .body()
          .onSuccess(
              body ->
                  request
                      .response()
                      .setStatusCode(body.length() == large.length() ? 200 : 400)
                      .end());
    }
  }
}
