package io.dueloop.http.client;

import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.dueloop.EventLoop;
import io.dueloop.http.AsyncHttpClient;
import io.dueloop.http.Http;
import io.dueloop.http.Request;
import io.dueloop.http.Response;
import io.dueloop.http.WebSocket;
import io.dueloop.net.Net;
import io.dueloop.sim.Simulation;
import io.dueloop.task.Async;
import io.dueloop.task.Awaitable;
import io.dueloop.task.Task;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClientPoolTest extends ClientFixture {
  private static final String LARGE = "x".repeat(1 << 20);

  private static void echoesThePath(Peer peer) throws IOException {
    peer.body();
    peer.reply(200, peer.path().equals("/large") ? LARGE : peer.path());
  }

  private void poolOf(int connections) {
    options = options.withMaxConnectionsPerOrigin(connections);
  }

  @Test
  void waitersAreServedInOrderOnOneConnection() {
    poolOf(1);
    run(
        peer -> {
          Async.sleep(Duration.ofSeconds(10)); // The last waits far longer than the stall limit.
          echoesThePath(peer);
        },
        client -> {
          List<Task<String>> tasks = new ArrayList<>();
          List<String> paths = new ArrayList<>();
          for (int i = 0; i < 30; i++) {
            String path = "/" + i;
            paths.add(path);
            tasks.add(Async.spawn(() -> get(client, path).text()));
          }
          assertEquals(paths, Async.gather(tasks));
          assertEquals(paths.stream().map(path -> "GET " + path).toList(), requests);
          assertEquals(1, accepted);
        });
  }

  @Test
  void cancellationAtAnyAwaitLeaksNoPlaceAndNoSocket() {
    poolOf(2);
    run(
        peer -> {
          peer.body();
          if (peer.path().equals("/slow")) {
            Async.sleep(Duration.ofSeconds(1));
          }
          peer.send(Peer.head(200, 2) + "o");
          Async.sleep(Duration.ofMillis(1));
          peer.send("k");
        },
        client -> {
          Random random = new Random(1);
          for (int round = 0; round < 30; round++) {
            List<Task<?>> tasks = new ArrayList<>();
            for (int i = 0; i < 20; i++) {
              Request post = Request.of("POST", URL).withBody(new byte[i % 3 * 20_000]);
              int next = i + 1 + random.nextInt(3);
              int turns = random.nextInt(4);
              tasks.add(
                  Async.spawn(
                      () -> {
                        try (Response response = client.handle(post)) {
                          assertEquals("ok", response.text());
                        } finally { // A later task has just been given this place.
                          cancelAfter(turns, tasks.get(next % 20));
                        }
                      }));
            }
            for (Task<?> task : tasks) {
              EventLoop.current()
                  .callLater(Duration.ofNanos(random.nextInt(30_000_000)), task::cancel);
            }
            cancelAfter(round % 5, tasks.get(0));
            Awaitable.allSettled(tasks).await();
            settle();
            long began = EventLoop.current().time();
            Async.gather(
                List.of(
                    Async.spawn(() -> get(client, "/slow").text()),
                    Async.spawn(() -> get(client, "/slow").text())));
            assertTrue(EventLoop.current().time() - began < 1_500_000_000L);
            assertEquals(2, open);
          }
        });
  }

  private static void cancelAfter(int turns, Task<?> task) {
    if (turns == 0) {
      task.cancel();
    } else {
      EventLoop.current().callSoon(() -> cancelAfter(turns - 1, task));
    }
  }

  @Test
  void partlyReadResponseNeverReachesTheNextRequest() {
    poolOf(1);
    run(
        ClientPoolTest::echoesThePath,
        client -> {
          try (Response large = get(client, "/large")) {
            large.body().readExactly(10);
          }
          assertEquals("/second", get(client, "/second").text());
          assertEquals(2, accepted);
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void smallResponsesThatNobodyReadsHoldNoPlace(boolean bodyComesLate) {
    poolOf(1);
    run(
        peer -> {
          peer.send(Peer.head(200, -1, "Transfer-Encoding: chunked"));
          for (String part : List.of(peer.path(), "-".repeat(5000), "")) {
            if (bodyComesLate) {
              Async.sleep(Duration.ofMillis(10));
            }
            peer.send(Peer.chunkOf(part));
          }
        },
        client -> {
          List<Response> unread = new ArrayList<>();
          for (int i = 0; i < 10; i++) {
            unread.add(get(client, "/" + i));
          }
          for (int i = 0; i < 10; i++) {
            assertEquals("/" + i + "-".repeat(5000), unread.get(i).text());
          }
          assertEquals(1, accepted);
          assertEquals(0, seconds());
        });
  }

  @Test
  void bodyThatIsBeingReadAheadCanBeReadAndThatReadCancelled() {
    poolOf(1);
    run(
        peer -> {
          peer.send(Peer.head(200, 3));
          for (String part : List.of("a", "b", "c")) {
            Async.sleep(Duration.ofSeconds(1));
            peer.send(part);
          }
        },
        client -> {
          Response first = get(client, "/");
          Task<String> second = Async.spawn(() -> get(client, "/").text());
          settle();
          assertThrows(
              TimeoutException.class,
              () -> Async.timeout(Duration.ofMillis(1), () -> first.text()));
          assertEquals("abc", first.text());
          assertEquals("abc", second.await());
        });
  }

  @Test
  void largeResponseThatNobodyReadsFailsAWaiterAndThenLosesItsPlace() {
    poolOf(1);
    run(
        ClientPoolTest::echoesThePath,
        client -> {
          Response dropped = get(client, "/large");
          assertFails("close the response", () -> get(client, "/second"));
          assertEquals(60, seconds());
          assertEquals("/third", get(client, "/third").text());
          assertFails("Nobody read", dropped::text);
        });
  }

  @Test
  void idleConnectionExpires() {
    run(
        ClientPoolTest::echoesThePath,
        client -> {
          get(client, "/");
          Async.sleep(Duration.ofSeconds(74));
          get(client, "/");
          Async.sleep(Duration.ofSeconds(74));
          assertEquals(List.of(1, 1), List.of(accepted, open));
          Async.sleep(Duration.ofSeconds(2));
          assertEquals(0, open);
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"close", "reset", "stray", "late stray", "says close", "HTTP/1.0"})
  void spoiledConnectionIsNeverUsed(String how) {
    run(
        peer -> {
          if (peer.number > 1) {
            echoesThePath(peer);
            return;
          }
          switch (how) {
            case "says close" -> peer.reply(200, "", "Connection: close");
            case "HTTP/1.0" -> peer.send("HTTP/1.0 200 OK\r\nContent-Length: 0\r\n\r\n");
            case "stray" -> peer.send(Peer.head(200, 0) + Peer.head(408, 0));
            default -> peer.reply(200, "");
          }
          Async.sleep(Duration.ofMillis(20));
          switch (how) {
            case "close" -> peer.connection.close();
            case "reset" -> peer.connection.abort();
            case "late stray" -> peer.reply(408, "");
            default -> {}
          }
        },
        client -> {
          get(client, "/");
          settle();
          assertEquals("/pay", client.handle(Request.of("POST", URL + "/pay")).text());
          assertEquals(2, accepted);
        });
  }

  @Test
  void closeEndsRequestsWaitersAndConnections() {
    poolOf(2);
    run(
        peer -> {
          if (!peer.path().equals("/silent")) {
            echoesThePath(peer);
          }
        },
        client -> {
          client.handle(Request.get(URL + ":81/idle"));
          Response large = get(client, "/large");
          List<Task<IOException>> calls = new ArrayList<>();
          for (int i = 0; i < 3; i++) {
            calls.add(Async.spawn(() -> assertFails("is closed", () -> get(client, "/silent"))));
          }
          settle();
          calls.add(
              Async.spawn(
                  () ->
                      assertFails(
                          "is closed",
                          () -> client.handle(Request.get("http://server:81/silent")))));
          Async.yieldNow();
          client.close();
          Async.gather(calls);
          assertFails("is closed", large::text);
          assertFails("is closed", () -> get(client, "/"));
          settle();
          assertEquals(0, open);
        });
  }

  @Test
  void refusedConnectionFreesItsPlace() {
    poolOf(1);
    run(
        ClientPoolTest::echoesThePath,
        client -> {
          for (int i = 0; i < 3; i++) {
            assertThrows(ConnectException.class, () -> client.handle(Request.get(URL + ":82")));
          }
        });
  }

  @Test
  @Tag("slow")
  void idleConnectionsAreKeptForAThousandOrigins() {
    run(
        ClientPoolTest::echoesThePath,
        client -> {
          for (int port = 2000; port < 3100; port++) {
            Net.listen(new InetSocketAddress(port), serving(ClientPoolTest::echoesThePath));
            client.handle(Request.get("http://app:" + port));
          }
          settle();
          assertEquals(1000, open);
        });
  }

  @Test
  void webSocketTakesNoPlaceAndOutlivesTheClient() {
    poolOf(1);
    run(
        ClientPoolTest::echoesThePath,
        client -> {
          Http.listen(
              new InetSocketAddress(80),
              request ->
                  request.path().equals("/plain")
                      ? Response.text("plain")
                      : Response.webSocket(
                          socket -> {
                            socket.receive();
                            socket.send("hello " + request.header("Name"));
                          }));
          assertFails("status 200", () -> client.webSocket("ws://app/plain"));
          try (WebSocket socket =
              client.webSocket(Request.get("ws://app/").withHeader("Name", "Ada"))) {
            assertEquals("plain", client.handle(Request.get("http://app/plain")).text());
            client.close();
            socket.send("go");
            assertEquals("hello Ada", requireNonNull(socket.receive()).text());
          }
        });
  }

  @Test
  void idlePoolLetsASimulationEnd() {
    Simulation.explore(
        1,
        sim -> {
          sim.host(
              "server",
              host ->
                  Net.listen(new InetSocketAddress(80), serving(ClientPoolTest::echoesThePath)));
          sim.host("app", host -> get(AsyncHttpClient.create(), "/"));
        });
    assertTrue(requests.contains("GET /"));
  }
}
