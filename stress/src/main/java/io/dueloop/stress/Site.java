package io.dueloop.stress;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;

import io.dueloop.http.Handler;
import io.dueloop.http.HttpOptions;
import io.dueloop.http.Request;
import io.dueloop.http.Response;
import io.dueloop.http.Router;
import io.dueloop.http.WebSocket;
import io.dueloop.net.AsyncOutput;
import io.dueloop.net.NetOptions;
import io.dueloop.task.Async;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/** What the HTTP servers serve. A route that names a {@link Content} answers with it. */
record Site(Tally tally) {
  static final int HEADER_LIMIT = 4 << 10;

  /** Of a body that is read whole, and of a WebSocket's message. */
  static final int SIZE_LIMIT = 200_000;

  /** The only failure that may be reported. */
  static final class PlannedFailure extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  /** No time limit strikes, however slow the machine is, or tidies away what has leaked. */
  static HttpOptions patient(NetOptions net) {
    return limitedTo(ofHours(1), net);
  }

  /** For clients that fall silent. On a slow machine, a limit may strike before they do. */
  static HttpOptions hasty(NetOptions net) {
    return limitedTo(ofMillis(200), net);
  }

  private static HttpOptions limitedTo(Duration limit, NetOptions net) {
    return HttpOptions.defaults()
        .withNet(net.withCloseTimeout(limit))
        .withHeaderLimit(HEADER_LIMIT)
        .withBodyLimit(SIZE_LIMIT)
        .withMessageLimit(SIZE_LIMIT)
        .withHeaderTimeout(limit)
        .withStallTimeout(limit)
        .withIdleTimeout(limit)
        .withPingTimeout(limit);
  }

  Handler routes() {
    return new Router()
        .get("/whole/{seed}/{size}", request -> answer(request).withBody(bytesOf(request)))
        .get("/streamed/{seed}/{size}", Site::streamed)
        .get("/broken/{seed}/{size}", Site::broken)
        .post("/upload/{seed}/{size}", this::upload)
        .post("/unread/{seed}/{size}", Site::streamed)
        .post("/echo/{seed}/{size}", this::echo)
        .get("/endless", request -> Response.of(200).withBody(Site::flood))
        .get("/socket/echo", request -> Response.webSocket(Site::echoMessages))
        .get("/socket/endless", request -> Response.webSocket(Site::floodWithMessages))
        .get("/socket/closing", request -> Response.webSocket(WebSocket::close));
  }

  private static byte[] bytesOf(Request request) {
    return Content.of(request).bytes();
  }

  /** The header says whose answer it is. */
  private static Response answer(Request request) {
    return Response.of(200).withHeader("Seed", request.param("seed"));
  }

  private static Response streamed(Request request) {
    byte[] bytes = bytesOf(request);
    return answer(request).withBody(out -> writeInPieces(out, bytes, bytes.length));
  }

  private static Response broken(Request request) {
    byte[] bytes = bytesOf(request);
    return answer(request)
        .withBody(
            out -> {
              writeInPieces(out, bytes, ThreadLocalRandom.current().nextInt(bytes.length));
              throw new PlannedFailure();
            });
  }

  private Response upload(Request request) throws IOException {
    byte[] received = request.bytes();
    tally.check(Arrays.equals(received, bytesOf(request)), "an upload was changed or cut");
    return answer(request).withBody(received);
  }

  private Response echo(Request request) {
    return answer(request)
        .withBody(
            out ->
                tally.check(
                    request.body().transferTo(out) == Content.of(request).size(),
                    "a streamed upload was cut, and looked whole"));
  }

  /** Writes the first {@code count} bytes, with a short pause now and then. */
  static void writeInPieces(AsyncOutput out, byte[] bytes, int count) throws IOException {
    for (int at = 0, piece; at < count; at += piece) {
      piece = Math.min(count - at, 1 + ThreadLocalRandom.current().nextInt(bytes.length / 2));
      out.write(ByteBuffer.wrap(bytes, at, piece));
      if (ThreadLocalRandom.current().nextInt(3) == 0) {
        Async.sleep(Impatience.moment());
      }
    }
  }

  private static void flood(AsyncOutput out) throws IOException {
    byte[] zeros = new byte[50_000];
    while (true) {
      out.write(zeros);
    }
  }

  private static void floodWithMessages(WebSocket socket) throws IOException {
    byte[] zeros = new byte[50_000];
    while (true) {
      socket.send(zeros);
    }
  }

  private static void echoMessages(WebSocket socket) throws IOException {
    for (WebSocket.Message message; (message = socket.receive()) != null; ) {
      if (message.isText()) {
        socket.send(message.text());
      } else {
        socket.send(message.bytes());
      }
    }
  }
}
