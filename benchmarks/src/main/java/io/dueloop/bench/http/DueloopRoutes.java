package io.dueloop.bench.http;

import io.dueloop.EventLoop;
import io.dueloop.bench.harness.Fixtures;
import io.dueloop.http.Http;
import io.dueloop.http.Response;
import io.dueloop.http.Router;
import io.dueloop.http.WebSocket;
import io.dueloop.task.Async;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The routes of {@link WebServer} on one loop. */
final class DueloopRoutes {
  private final List<WebSocket> peers = new ArrayList<>();

  private DueloopRoutes() {}

  static int listen() throws Exception {
    byte[] large = new byte[WebServer.LARGE];
    DueloopRoutes feed = new DueloopRoutes();
    Router routes =
        new Router()
            .get("/plain", request -> Response.text(WebServer.GREETING))
            .get(
                "/wait",
                request -> {
                  Async.sleep(WebServer.WAIT);
                  return Response.text(WebServer.GREETING);
                })
            .post(
                "/upload",
                request -> Response.of(request.bytes().length == large.length ? 200 : 400))
            .get("/download", request -> Response.of(200).withBody(large))
            .get("/feed", request -> Response.webSocket(feed::relay));
    return Async.submit(
            EventLoop.create().start(), () -> Http.listen(Fixtures.ANY_PORT, routes).port())
        .get();
  }

  private void relay(WebSocket socket) throws IOException {
    peers.add(socket);
    for (WebSocket.Message message; (message = socket.receive()) != null; ) {
      String text = message.text();
      for (WebSocket peer : peers) {
        peer.send(text);
      }
    }
  }
}
