package io.dueloop.http.oracle;

import io.dueloop.http.AsyncHttpClient;
import io.dueloop.http.Handler;
import io.dueloop.http.Http;
import io.dueloop.http.HttpOptions;
import io.dueloop.http.Request;
import io.dueloop.http.Response;
import io.dueloop.http.Router;
import io.dueloop.http.WebSocket;
import io.dueloop.net.NetOptions;
import io.dueloop.net.Server;
import io.dueloop.net.Tls;
import io.dueloop.task.Async;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Objects;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/**
 * Our side of {@code .ci/http-peers}, which runs this file as source: a server, with routes that
 * use our client. Its argument is a folder with the files "bytes" and "keys.p12".
 */
final class PeerProgram {
  private PeerProgram() {}

  public static void main(String[] args) throws Exception {
    Path folder = Path.of(args[0]);
    SSLContext tls = identity(folder.resolve("keys.p12"));
    Async.run(
        () -> {
          InetSocketAddress anyPort = new InetSocketAddress("127.0.0.1", 0);
          try (AsyncHttpClient client = AsyncHttpClient.create(with(Tls.client(tls)))) {
            Handler routes = routes(folder, client);
            Server secure = Http.listen(anyPort, with(Tls.server(tls)), routes);
            Server plain = Http.listen(anyPort, routes);
            System.out.println("127.0.0.1:" + plain.port() + " TLS " + secure.port());
            plain.serveForever(Duration.ofSeconds(5));
          }
        });
  }

  private static Handler routes(Path folder, AsyncHttpClient client) {
    return new Router()
        .get("/hello", request -> Response.text("Hello"))
        .get("/port", request -> Response.text(request.remoteAddress() + "\n"))
        .get("/file", request -> Response.file(folder.resolve("bytes")))
        .get("/stream", request -> Response.of(200).withBody(out -> out.write("streamed")))
        .post("/echo", request -> Response.of(200).withBody(request.bytes()))
        .post("/refuse", request -> Response.of(401))
        .get("/events", PeerProgram::events)
        .get("/socket", request -> Response.webSocket(socket -> socket.send(textOf(socket))))
        .get("/client/get", request -> fetch(client, Request.get(url(request))))
        .post(
            "/client/post",
            request ->
                fetch(
                    client,
                    Request.of("POST", url(request))
                        .withBody(out -> request.body().transferTo(out))))
        .get(
            "/client/socket",
            request -> {
              try (WebSocket socket = client.webSocket(url(request))) {
                socket.send("there and back");
                return Response.text(textOf(socket));
              }
            });
  }

  /** The stream stays open, so a peer sees the event only if nothing holds it back. */
  private static Response events(Request request) {
    return Response.events(
        events -> {
          events.send("one\ntwo");
          request.disconnected().await();
        });
  }

  private static Response fetch(AsyncHttpClient client, Request request) throws IOException {
    try (Response response = client.handle(request)) {
      return Response.of(response.status()).withBody(response.bytes());
    }
  }

  private static String url(Request request) {
    return Objects.requireNonNull(request.query("url"));
  }

  private static String textOf(WebSocket socket) throws IOException {
    return Objects.requireNonNull(socket.receive()).text();
  }

  private static HttpOptions with(Tls tls) {
    return HttpOptions.defaults().withNet(NetOptions.defaults().withTls(tls));
  }

  private static SSLContext identity(Path file) throws Exception {
    char[] password = "secret".toCharArray();
    KeyStore store = KeyStore.getInstance(file.toFile(), password);
    KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
    keys.init(store, password);
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    return context;
  }
}
