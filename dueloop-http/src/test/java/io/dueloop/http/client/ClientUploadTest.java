package io.dueloop.http.client;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.dueloop.http.AsyncHttpClient;
import io.dueloop.http.BodyWriter;
import io.dueloop.http.Http;
import io.dueloop.http.HttpException;
import io.dueloop.http.Request;
import io.dueloop.http.Response;
import io.dueloop.net.AsyncOutput;
import io.dueloop.net.Server;
import io.dueloop.task.Async;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClientUploadTest extends ClientFixture {
  private static final Request POST = Request.of("POST", URL);
  private static final Request EXPECTING =
      POST.withHeader("Expect", "100-continue").withBody("body");
  private static final int BLOCK = 64 << 10;

  private boolean writerEnded;

  private void endless(AsyncOutput out) throws IOException {
    try {
      while (true) {
        out.write(new byte[BLOCK]);
      }
    } finally {
      writerEnded = true;
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void bodyWaitsForContinueOrASecond(boolean serverContinues) {
    run(
        peer -> {
          peer.send(Peer.head(103, -1, "Link: </a>") + (serverContinues ? Peer.head(100, -1) : ""));
          peer.reply(200, peer.body());
        },
        client -> {
          Response response = client.handle(EXPECTING);
          assertEquals("body", response.text());
          assertNull(response.header("Link"));
          assertEquals(serverContinues ? 0 : 1, seconds());
          client.handle(EXPECTING);
          assertEquals(1, accepted);
        });
  }

  @Test
  void bodyIsNotSentAfterARefusal() {
    ByteBuffer after = ByteBuffer.allocate(10);
    run(
        peer -> {
          peer.send(Peer.head(401, 2));
          Async.sleep(Duration.ofSeconds(3));
          peer.send("no");
          peer.connection.read(after);
        },
        client -> {
          assertEquals("no", client.handle(EXPECTING).text());
          settle();
          assertEquals(List.of(0, 0), List.of(open, after.position()));
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void earlyRefusalEndsTheUpload(boolean serverCloses) {
    run(
        peer -> {
          peer.reply(413, "too large");
          if (serverCloses) {
            peer.connection.close();
          }
          Async.sleep(Duration.ofMinutes(10));
        },
        client -> {
          assertEquals("too large", client.handle(POST.withBody(this::endless)).text());
          assertEquals(413, client.handle(POST.withBody(new byte[8 << 20])).status());
          settle();
          assertTrue(writerEnded);
          assertEquals(0, seconds());
        });
  }

  @Test
  void uploadGoesOnAfterAnEarlySuccess() {
    options = options.withMaxConnectionsPerOrigin(1);
    List<Integer> sizes = new ArrayList<>();
    run(
        peer -> {
          peer.reply(202, "");
          sizes.add(peer.body().length());
        },
        client -> {
          sizes.clear();
          client.handle(POST.withBody(new byte[2 << 20])).close();
          get(client, "/");
          assertEquals(List.of(2 << 20, 0), sizes);
          assertEquals(1, accepted);
        });
  }

  @Test
  void serverThatEchoesAsItReadsDoesNotDeadlock() {
    run(
        peer -> {
          peer.send(Peer.head(200, -1, "Transfer-Encoding: chunked"));
          String chunk;
          do {
            chunk = peer.chunk();
            peer.send(Peer.chunkOf(chunk));
          } while (!chunk.isEmpty());
        },
        client -> {
          Request large =
              POST.withBody(
                  out -> {
                    for (int i = 0; i < 100; i++) {
                      out.write(new byte[BLOCK]);
                    }
                  });
          assertEquals(100 * BLOCK, client.handle(large).bytes().length);
          assertEquals("", client.handle(POST.withBody(out -> {})).text());
          assertEquals(1, accepted);
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void slowUploadIsNotTheServersSilence(boolean headersFirst) {
    run(
        peer -> {
          peer.send(headersFirst ? Peer.head(200, 2) : "");
          String body = peer.body();
          Async.sleep(Duration.ofSeconds(50));
          peer.send((headersFirst ? "" : Peer.head(200, 2)) + body);
        },
        client -> {
          BodyWriter slow =
              out -> {
                out.write("a");
                Async.sleep(Duration.ofSeconds(170));
                out.write("b");
              };
          assertEquals("ab", client.handle(POST.withBody(slow)).text());
        });
  }

  @Test
  void silenceDuringOrAfterAnUploadFails() {
    run(
        peer -> Async.sleep(Duration.ofMinutes(10)),
        client -> {
          assertFails(
              "withStallTimeout", () -> client.handle(POST.withBody(out -> out.write("a"))));
          assertEquals(60, seconds());
          assertFails("withStallTimeout", () -> client.handle(POST.withBody(this::endless)));
          assertTrue(seconds() <= 136);
        });
  }

  @Test
  void whatTheWriterThrowsReachesTheCallerAndCutsTheBody() {
    options = options.withMaxConnectionsPerOrigin(1);
    List<String> whole = new ArrayList<>();
    run(
        peer -> whole.add(peer.body()),
        client -> {
          for (Throwable thrown :
              List.of(new IOException(), new IllegalStateException(), new AssertionError())) {
            assertSame(
                thrown, assertThrows(Throwable.class, () -> client.handle(throwing(thrown))));
          }
          assertFails("threw", () -> client.handle(throwing(new HttpException(404, "no"))));
          assertFails("threw", () -> client.handle(throwing(new TimeoutException())));
          assertFails(
              "no regular file", () -> client.handle(POST.withBody(Path.of("no such file"))));
          settle();
          assertEquals(List.of(), whole);
          assertEquals(0, open);
        });
  }

  private static Request throwing(Throwable thrown) {
    return POST.withBody(
        out -> {
          out.write("part");
          settle();
          if (thrown instanceof Error error) {
            throw error;
          }
          throw (Exception) thrown;
        });
  }

  @Test
  void cancellingTheCallerCancelsTheWriter() {
    run(
        peer -> Async.sleep(Duration.ofMinutes(10)),
        client -> {
          writerEnded = false;
          assertThrows(
              TimeoutException.class,
              () ->
                  Async.timeout(
                      Duration.ofSeconds(1), () -> client.handle(POST.withBody(this::endless))));
          settle();
          assertTrue(writerEnded);
        });
  }

  @Test
  void clientServesAsAProxysUpstream() {
    options = options.withMaxRedirects(0);
    String large = "y".repeat(1 << 20);
    run(
        peer -> {
          if (peer.method().equals("HEAD")) {
            peer.send(Peer.head(200, 5));
          } else {
            peer.reply(201, peer.body(), "Seen: " + peer.header("Host") + peer.path());
          }
        },
        upstream -> {
          try (Server proxy =
                  Http.listen(
                      new InetSocketAddress(8080),
                      request -> upstream.handle(request.withUrl(URL + request.uri())));
              AsyncHttpClient client = AsyncHttpClient.create()) {
            String url = "http://app:" + ((InetSocketAddress) proxy.address()).getPort() + "/a?b";
            Response response =
                client.handle(Request.of("PUT", url).withBody(out -> out.write(large)));
            assertEquals("server/a?b", response.header("Seen"));
            assertEquals(large, response.text());
            assertEquals("body", client.handle(EXPECTING.withUrl(url)).text());
            assertEquals("5", client.handle(Request.of("HEAD", url)).header("Content-Length"));
            assertEquals(201, client.handle(Request.get(url)).status());
            assertEquals(1, accepted);
          }
        });
  }
}
