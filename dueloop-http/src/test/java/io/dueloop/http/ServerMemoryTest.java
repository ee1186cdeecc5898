package io.dueloop.http;

import static io.dueloop.http.ServerFixture.ANY_PORT;
import static io.dueloop.http.ServerFixture.CHUNKED;
import static io.dueloop.http.ServerFixture.connect;
import static io.dueloop.http.ServerFixture.head;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.http.ServerFixture.Peer;
import io.dueloop.net.Net;
import io.dueloop.net.Server;
import io.dueloop.task.Async;
import io.dueloop.testing.ChildJvm;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;

/** The default limits, in a JVM with a small heap. */
@Tag("slow")
class ServerMemoryTest {
  private static final String MEBIBYTE = "a".repeat(1 << 20);

  @Test
  void eachLimitHoldsInASmallHeap() throws Exception {
    List<String> flags = List.of("-Xmx64m", "-XX:+ExitOnOutOfMemoryError");
    try (ChildJvm child = new ChildJvm("", flags, Limits.class)) {
      assertThat(child.finish(0))
          .containsSubsequence(
              "headers 431",
              "chunks 413",
              "gzip 413",
              "form 413",
              "whole 16777216",
              "streamed 268435456",
              "still 200")
          .doesNotContain("Exception");
    }
  }

  @Test
  @EnabledForJreRange(min = JRE.JAVA_25)
  void tenThousandIdleConnectionsFit256Mebibytes() throws Exception {
    try (ChildJvm child = new ChildJvm("", List.of("-XX:+ExitOnOutOfMemoryError"), Idle.class)) {
      child.awaitOutput("is the port");
      String port = child.output().replaceAll("(?s).*?(\\d+) is the port.*", "$1");
      Async.run(
          () -> {
            List<Peer> peers = new ArrayList<>();
            for (int i = 0; i < 10_000; i++) {
              peers.add(
                  new Peer(
                      Net.connect(
                          new InetSocketAddress(ANY_PORT.getAddress(), Integer.parseInt(port)))));
              peers.get(i).ask("GET /", "Cookie: " + "a".repeat(1500));
            }
            for (Peer peer : peers) {
              peer.assertServesNext();
            }
            peers.forEach(peer -> peer.connection().abort());
          });
    }
  }

  static final class Limits {
    private Limits() {}

    public static void main(String[] args) throws Exception {
      Response large = Response.of(200).withBody(new byte[8 << 20]);
      Router routes =
          new Router()
              .post("/whole", request -> Response.text("" + request.bytes().length))
              .post("/form", request -> Response.text("" + request.form().size()))
              .post("/count", Limits::count)
              .get("/large", request -> large);
      Async.run(() -> tryEach(Http.listen(ANY_PORT, routes)));
    }

    private static Response count(Request request) throws IOException {
      ByteBuffer block = ByteBuffer.allocate(1 << 16);
      long total = 0;
      for (int count; (count = request.body().read(block.clear())) >= 0; ) {
        total += count;
      }
      return Response.text("" + total);
    }

    private static void tryEach(Server server) throws IOException {
      String chunk = "100000\r\n" + MEBIBYTE + "\r\n";
      String bomb = RequestBodyTest.gzip(MEBIBYTE);
      String gzip = head("POST /whole", "Content-Encoding: gzip", length(256 * bomb.length()));
      String form =
          head("POST /form", "Content-Type: application/x-www-form-urlencoded", length(8 << 20));
      send("headers", server, "GET / HTTP/1.1\r\nA: ", MEBIBYTE, 100);
      send("chunks", server, head("POST /whole", CHUNKED), chunk, 100);
      send("gzip", server, gzip, bomb, 256);
      send("form", server, form, "a&".repeat(1 << 19), 8);
      send("whole", server, head("POST /whole", length(16 << 20)), MEBIBYTE, 16);
      send("streamed", server, head("POST /count", length(256 << 20)), MEBIBYTE, 256);
      for (int i = 0; i < 30; i++) {
        connect(server).send(head("POST /whole", length(16 << 20)) + "a");
        connect(server).send(head("GET /large").repeat(100)).replyHead();
      }
      Async.sleep(ofMillis(100));
      System.out.println("still " + connect(server).ask("POST /whole").status());
      System.exit(0);
    }

    private static String length(int bytes) {
      return "Content-Length: " + bytes;
    }

    private static void send(String name, Server server, String start, String part, int times)
        throws IOException {
      Peer peer = connect(server).send(start);
      for (int i = 0; i < times; i++) {
        peer.send(part);
      }
      ServerFixture.Reply reply = peer.reply();
      System.out.println(name + " " + (reply.status() == 200 ? reply.body() : reply.status()));
      peer.connection().close();
    }
  }

  static final class Idle {
    private Idle() {}

    public static void main(String[] args) throws Exception {
      Async.run(
          () -> {
            // On a slow machine, the first connection idles for minutes until the last has come.
            HttpOptions patient = HttpOptions.defaults().withIdleTimeout(ofHours(1));
            Server server = Http.listen(ANY_PORT, patient, request -> Response.text("next"));
            System.out.println(server.port() + " is the port");
            server.serveForever();
          });
    }
  }
}
