package io.dueloop.examples;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.dueloop.EventLoop;
import io.dueloop.netty.Netty;
import io.dueloop.task.Async;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.time.Duration;

/** Netty speaks {@link Http}, and tasks answer: they sleep and time out, all on one thread. */
final class HttpServer {
  private static final Duration LIMIT = ofSeconds(1);

  private HttpServer() {}

  public static void main(String[] args) {
    String usage = "http-server PORT";
    CommandLine.require(args.length == 1, usage);
    int port = CommandLine.port(args[0], usage);
    CommandLine.run(
        EventLoop.builder().poller(Netty.nio()),
        () -> {
          Channel server = listen(port);
          Http.announce(server);
          try {
            Netty.await(server.closeFuture());
          } finally {
            server.close();
          }
        });
  }

  static Channel listen(int port) throws Exception {
    return Http.listen(
        port,
        (request, client) ->
            Http.send(
                client,
                Async.timeoutOrElse(LIMIT, () -> answer(Http.path(request)), HttpServer::tooLate)));
  }

  private static FullHttpResponse answer(String path) {
    if (path.equals("/")) {
      return Http.text(HttpResponseStatus.OK, "Hello");
    }
    if (!path.matches("/sleep/[0-9]{1,9}")) {
      return Http.text(HttpResponseStatus.NOT_FOUND, "Try / or /sleep/MILLISECONDS");
    }
    int millis = Integer.parseInt(path.substring("/sleep/".length()));
    Async.sleep(ofMillis(millis));
    return Http.text(HttpResponseStatus.OK, "Slept " + millis + " ms");
  }

  private static FullHttpResponse tooLate() {
    return Http.text(
        HttpResponseStatus.GATEWAY_TIMEOUT, "No answer within " + LIMIT.toSeconds() + " s");
  }
}
