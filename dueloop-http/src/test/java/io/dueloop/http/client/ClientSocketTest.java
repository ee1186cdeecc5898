package io.dueloop.http.client;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.dueloop.http.AsyncHttpClient;
import io.dueloop.http.BodyWriter;
import io.dueloop.http.Request;
import io.dueloop.http.Response;
import io.dueloop.net.AsyncInput;
import io.dueloop.net.Net;
import io.dueloop.net.NetOptions;
import io.dueloop.net.Server;
import io.dueloop.net.Tls;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import io.dueloop.testing.Certificates;
import io.dueloop.testing.ChildJvm;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What needs real sockets or a JVM of its own. */
class ClientSocketTest extends ClientFixture {
  private static final InetSocketAddress LOOPBACK =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  private static String url(String schemeAndHost, Server server) {
    return schemeAndHost + ":" + ((InetSocketAddress) server.address()).getPort();
  }

  private Server listenTls(Script script) throws Exception {
    return Net.listen(
        LOOPBACK,
        NetOptions.defaults().withTls(Tls.server(Certificates.server())),
        serving(script));
  }

  private AsyncHttpClient trusting() throws Exception {
    return AsyncHttpClient.create(
        options.withNet(
            NetOptions.defaults()
                .withResolver(host -> List.of(InetAddress.getLoopbackAddress()))
                .withTls(Tls.client(Certificates.client()))));
  }

  @Test
  @Tag("slow")
  void certificateAndNameAreChecked() throws Exception {
    Async.run(
        () -> {
          try (Server server = listenTls(peer -> peer.reply(200, "secret"));
              AsyncHttpClient client = trusting();
              AsyncHttpClient usual = AsyncHttpClient.create()) {
            Request request = Request.get(url("https://localhost", server));
            assertEquals("secret", client.handle(request).text());
            assertThrows(SSLException.class, () -> usual.handle(request));
            assertThrows(
                SSLException.class,
                () -> client.handle(Request.get(url("https://other.test", server))));
            assertEquals(1, requests.size());
          }
        });
  }

  @Test
  @Tag("slow")
  void redirectMayLeadToHttpsButNotBack() throws Exception {
    Async.run(
        () -> {
          try (Server secure =
                  listenTls(
                      peer ->
                          peer.reply(
                              302,
                              "stays",
                              "Location: http://localhost:" + peer.path().substring(1)));
              Server plain =
                  Net.listen(
                      LOOPBACK,
                      serving(
                          peer ->
                              peer.reply(
                                  302,
                                  "",
                                  "Location: " + url("https://localhost", secure) + peer.path())));
              AsyncHttpClient client = trusting()) {
            int port = ((InetSocketAddress) plain.address()).getPort();
            assertEquals(
                "stays",
                client.handle(Request.get(url("http://localhost", plain) + "/" + port)).text());
            assertEquals(2, requests.size());
          }
        });
  }

  @Test
  @Tag("slow")
  void bodyThatOnlyTheCloseDelimitsNeedsCloseNotify() throws Exception {
    Script script =
        peer -> {
          peer.send(Peer.head(200, -1) + "text");
          if (peer.path().equals("/cut")) { // A cancelled task sends no close_notify.
            peer.connection.flush();
            Task.current().cancel();
            Async.yieldNow();
          }
          peer.connection.close();
        };
    Async.run(
        () -> {
          try (Server server = listenTls(script);
              AsyncHttpClient client = trusting()) {
            String url = url("https://localhost", server);
            assertEquals("text", client.handle(Request.get(url)).text());
            assertThrows(IOException.class, client.handle(Request.get(url + "/cut"))::text);
          }
        });
  }

  @Test
  void anotherLoopIsRefusedAndAClosedLoopNeedsNoClose() throws Exception {
    AsyncHttpClient client = AsyncHttpClient.create();
    Response unread =
        Async.run(
            () -> {
              Server server = Net.listen(LOOPBACK, serving(peer -> peer.send(Peer.head(200, 5))));
              return client.handle(Request.get(url("http://localhost", server)));
            });
    Async.run(
        () -> {
          Exception refusal =
              assertThrows(
                  IllegalStateException.class,
                  () -> client.handle(Request.get("http://localhost:0")));
          assertTrue(refusal.toString().contains("a client for each loop"));
        });
    unread.close();
    client.close();
  }

  @Test
  @Tag("slow")
  void limitsHoldInASmallHeap() throws Exception {
    try (ChildJvm child = new ChildJvm("", List.of("-Xmx64m"), SmallHeap.class)) {
      assertTrue(child.finish(0).contains("all held"), child::output);
    }
  }

  /** Moves 256 MiB each way, and meets responses that never end. */
  static final class SmallHeap extends ClientFixture {
    private static final int MIB = 1 << 20;

    public static void main(String[] args) throws Exception {
      Async.run(() -> new SmallHeap().check());
      System.out.println("all held");
    }

    private static void answer(Peer peer) throws IOException {
      switch (peer.path()) {
        case "/gzip" ->
            peer.reply(200, Peer.gzip("\0".repeat(4 * MIB)).repeat(64), "Content-Encoding: gzip");
        case "/upload" -> peer.reply(200, "" + skip(peer.connection, 256 * MIB));
        case "/declared" -> peer.send(Peer.head(200, 1L << 40));
        case "/body" -> flood(peer, Peer.head(200, -1), "x");
        case "/line" -> flood(peer, "HTTP/1.1 200 ", "x");
        case "/headers" -> flood(peer, "HTTP/1.1 200 OK\r\n", "a: b\r\n");
        case "/chunk" -> flood(peer, Peer.head(200, -1, "Transfer-Encoding: chunked") + "1;", "x");
        default ->
            flood(peer, Peer.head(200, -1, "Transfer-Encoding: chunked") + "0\r\n", "a: b\r\n");
      }
    }

    private static void flood(Peer peer, String start, String filler) throws IOException {
      peer.send(start);
      String block = filler.repeat(MIB / filler.length());
      for (int i = 0; i < 300; i++) {
        peer.send(block);
      }
    }

    private static long skip(AsyncInput input, long most) throws IOException {
      ByteBuffer block = ByteBuffer.allocate(64 << 10);
      long total = 0;
      for (int count; total < most && (count = input.read(block.clear())) >= 0; ) {
        total += count;
      }
      return total;
    }

    private void check() throws Exception {
      try (Server server = Net.listen(LOOPBACK, serving(SmallHeap::answer));
          AsyncHttpClient client = AsyncHttpClient.create()) {
        String url = url("http://localhost", server);
        assertEquals(
            256 * MIB, skip(client.handle(Request.get(url + "/gzip")).body(), Long.MAX_VALUE));
        try (Response endless = client.handle(Request.get(url + "/body"))) {
          assertTrue(skip(endless.body(), 256 * MIB) >= 256 * MIB);
        }
        BodyWriter large =
            out -> {
              for (int i = 0; i < 256; i++) {
                out.write(new byte[MIB]);
              }
            };
        Request upload =
            Request.of("PUT", url + "/upload").withHeader("Content-Length", "" + 256 * MIB);
        assertEquals("" + 256 * MIB, client.handle(upload.withBody(large)).text());
        for (String path : List.of("/gzip", "/body", "/declared")) {
          assertFails("withBodyLimit", () -> client.handle(Request.get(url + path)).bytes());
        }
        for (String path : List.of("/line", "/headers", "/chunk", "/trailers")) {
          assertFails("withHeaderLimit", () -> client.handle(Request.get(url + path)).bytes());
        }
      }
    }
  }
}
