package io.dueloop.examples;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.dueloop.http.Http;
import io.dueloop.http.Request;
import io.dueloop.http.Response;
import io.dueloop.http.Router;
import io.dueloop.net.Server;
import io.dueloop.task.Async;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;

/** An HTTP server whose handlers are tasks: they sleep and time out, all on one loop. */
final class HttpServer {
  private static final Duration LIMIT = ofSeconds(1);
  private static final Router ROUTES =
      new Router()
          .get("/", request -> line(200, "Hello"))
          .get("/sleep/{millis}", HttpServer::sleep)
          .get("/{*rest}", request -> help());

  private HttpServer() {}

  public static void main(String[] args) {
    String usage = "http-server PORT";
    CommandLine.require(args.length == 1, usage);
    int port = CommandLine.port(args[0], usage);
    CommandLine.run(() -> CommandLine.announce(listen(port)).serveForever(LIMIT.multipliedBy(2)));
  }

  static Server listen(int port) throws IOException {
    return Http.listen(
        new InetSocketAddress("127.0.0.1", port),
        request -> Async.timeoutOrElse(LIMIT, () -> ROUTES.handle(request), HttpServer::tooLate));
  }

  private static Response sleep(Request request) {
    if (!request.param("millis").matches("[0-9]{1,9}")) {
      return help();
    }
    int millis = Integer.parseInt(request.param("millis"));
    Async.sleep(ofMillis(millis));
    return line(200, "Slept " + millis + " ms");
  }

  private static Response help() {
    return line(404, "Try / or /sleep/MILLISECONDS");
  }

  private static Response tooLate() {
    return line(504, "No answer within " + LIMIT.toSeconds() + " s");
  }

  private static Response line(int status, String text) {
    return Response.text(text + "\n").withStatus(status);
  }
}
