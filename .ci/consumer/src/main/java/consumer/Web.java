package consumer;

import io.dueloop.http.AsyncHttpClient;
import io.dueloop.http.Http;
import io.dueloop.http.Request;
import io.dueloop.http.Response;
import io.dueloop.http.Router;
import io.dueloop.http.WebSocket;
import io.dueloop.net.Server;
import io.dueloop.task.Async;
import java.net.InetSocketAddress;

/** Prints what its own server echoes of a POST and of a WebSocket's message. */
final class Web {
  private Web() {}

  public static void main(String[] args) throws Exception {
    System.out.println(Async.run(() -> echo()));
  }

  private static String echo() throws Exception {
    Router routes =
        new Router()
            .post("/", request -> Response.text(request.text()))
            .get("/", request -> Response.webSocket(peer -> peer.send(peer.receive().text())));
    try (Server server = Http.listen(new InetSocketAddress("127.0.0.1", 0), routes);
        AsyncHttpClient client = AsyncHttpClient.create();
        WebSocket socket = client.webSocket("ws://127.0.0.1:" + server.port())) {
      socket.send("sent");
      Request post = Request.of("POST", "http://127.0.0.1:" + server.port()).withBody("posted");
      return client.handle(post).text() + " " + socket.receive().text();
    }
  }
}
