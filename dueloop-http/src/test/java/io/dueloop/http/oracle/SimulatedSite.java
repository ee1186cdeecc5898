package io.dueloop.http.oracle;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.http.BodyWriter;
import io.dueloop.http.Handler;
import io.dueloop.http.Request;
import io.dueloop.http.Response;
import io.dueloop.http.Router;
import io.dueloop.http.WebSocket;
import io.dueloop.sim.SimHost;
import io.dueloop.task.Action;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.zip.GZIPOutputStream;

/**
 * The server's side of {@link SimulatedHttpTest}. Each request has an id, which decides the bytes
 * of its body and of its answer, so either side can tell a wrong or a short one.
 */
final class SimulatedSite {
  /** How often each id came to a route that takes a body. It outlives a crash. */
  private final Map<Integer, Integer> arrivals = new HashMap<>();

  /** Never empty. One in eight is more than a link holds. */
  static byte[] content(int id) {
    Random random = new Random(id * 0x9E3779B97F4A7C15L);
    byte[] bytes = new byte[8 + random.nextInt(random.nextInt(8) == 0 ? 100_000 : 300)];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) (i * 31 + (i >> 8) + id);
    }
    return ByteBuffer.wrap(bytes).putInt(id).array();
  }

  /** Writes the bytes in a few pieces, with pauses. */
  static BodyWriter inPieces(byte[] bytes, Random random) {
    return out -> {
      for (int at = 0, count; at < bytes.length; at += count) {
        count = Math.min(1 + random.nextInt(bytes.length), bytes.length - at);
        out.write(ByteBuffer.wrap(bytes, at, count));
        Async.sleep(ofMillis(random.nextInt(40)));
      }
    };
  }

  /** Writes half of the bytes, and runs an ending that throws. */
  static BodyWriter failing(byte[] bytes, Action<?> ending) {
    return out -> {
      try (out) {
        out.write(Arrays.copyOf(bytes, bytes.length / 2));
        Async.sleep(ofMillis(5));
        ending.run();
      }
    };
  }

  /** Any other exception would be reported, which ends a simulation. */
  private static void cancel() {
    Task.current().cancel();
    Async.yieldNow();
  }

  Handler routes(SimHost host) {
    Random random = host.random();
    Router router =
        new Router()
            .get("/whole/{id}", request -> Response.of(200).withBody(content(request)))
            .get("/streamed/{id}", request -> stream(content(request), random))
            .get("/gzip/{id}", request -> gzip(request, 0, random))
            .get("/cut-gzip/{id}", request -> gzip(request, 1 + random.nextInt(12), random))
            .get(
                "/failing/{id}",
                request ->
                    Response.of(200).withBody(failing(content(request), SimulatedSite::cancel)))
            .get(
                "/file/{id}",
                request ->
                    Response.file(
                        Files.write(host.disk().resolve(request.param("id")), content(request))))
            .get("/moved/{id}", request -> redirect(302, "/streamed/", request))
            .post("/moved/{id}", request -> redirect(307, "/echo/", request))
            .post("/echo/{id}", request -> echo(request, 1))
            .put("/echo/{id}", request -> echo(request, 2))
            .post("/unread/{id}", request -> Response.of(200).withBody(content(request)))
            .get("/socket", request -> Response.webSocket(SimulatedSite::echoMessages))
            .get(
                "/second",
                request -> {
                  Async.sleep(ofMillis(1_000));
                  return Response.of(204);
                });
    return request -> {
      if (random.nextInt(4) == 0) {
        Async.sleep(ofMillis(random.nextInt(100)));
      }
      return router.handle(request).withHeader("X-Id", String.valueOf(request.header("X-Id")));
    };
  }

  private static byte[] content(Request request) {
    return content(Integer.parseInt(request.param("id")));
  }

  private static Response stream(byte[] bytes, Random random) {
    Response response = Response.of(200).withBody(inPieces(bytes, random));
    return random.nextBoolean()
        ? response
        : response.withHeader("Content-Length", String.valueOf(bytes.length));
  }

  /** Stores and does not compress, so that the length is the same with every zlib. */
  private static Response gzip(Request request, int missing, Random random) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (GZIPOutputStream out =
        new GZIPOutputStream(packed) {
          {
            def.setLevel(0);
          }
        }) {
      out.write(content(request));
    }
    return stream(Arrays.copyOf(packed.toByteArray(), packed.size() - missing), random)
        .withHeader("Content-Encoding", "gzip");
  }

  private static Response redirect(int status, String folder, Request request) {
    return Response.of(status).withHeader("Location", folder + request.param("id")).withBody("Go");
  }

  private Response echo(Request request, int mostArrivals) throws IOException {
    int id = Integer.parseInt(request.param("id"));
    assertThat(arrivals.merge(id, 1, Integer::sum))
        .as("arrivals of %s %d", request.method(), id)
        .isLessThanOrEqualTo(mostArrivals);
    byte[] body = request.bytes();
    assertThat(Arrays.mismatch(body, content(id))).as("where upload %d differs", id).isEqualTo(-1);
    return Response.of(200).withBody(body);
  }

  private static void echoMessages(WebSocket socket) throws IOException {
    for (WebSocket.Message message; (message = socket.receive()) != null; ) {
      socket.send(message.bytes());
    }
  }
}
