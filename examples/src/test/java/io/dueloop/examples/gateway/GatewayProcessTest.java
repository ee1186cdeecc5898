package io.dueloop.examples.gateway;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.http.AsyncHttpClient;
import io.dueloop.http.Http;
import io.dueloop.http.Request;
import io.dueloop.http.Response;
import io.dueloop.http.WebSocket;
import io.dueloop.net.Server;
import io.dueloop.sync.AsyncQueue;
import io.dueloop.sync.AsyncSemaphore;
import io.dueloop.task.Async;
import io.dueloop.testing.ChildJvm;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The program itself, with its group, its pool and a database file. */
@Tag("slow")
@DisabledOnOs(OS.WINDOWS)
class GatewayProcessTest {
  private final AsyncQueue<String> arrived = new AsyncQueue<>();
  private final AsyncSemaphore answers = new AsyncSemaphore(0);

  @Test
  void anEventOutlivesAKillAndAStopLetsItsDeliveryEnd(@TempDir Path folder) throws Exception {
    String database = "jdbc:h2:" + folder.resolve("events");
    Async.run(() -> Async.timeout(ofSeconds(120), () -> killThenStop(database)));
  }

  private Response receive(Request request) throws IOException {
    arrived.put(request.text());
    answers.acquire();
    return Response.of(204);
  }

  private void killThenStop(String database) throws Exception {
    try (Server receiver = Http.listen(new InetSocketAddress("127.0.0.1", 0), this::receive);
        AsyncHttpClient http = AsyncHttpClient.create()) {
      String hook = "http://127.0.0.1:" + receiver.port();
      String first;
      try (ChildJvm process = start(database)) {
        Response accepted = client(http, process).submit(hook, 1);
        assertThat(accepted.status()).isEqualTo(202);
        first = requireNonNull(accepted.header("Location"));
        assertThat(arrived.take()).isEqualTo("1");
        process.signal("KILL");
        process.finish(137);
        answers.release();
      }
      // A delivery has a time limit, so none is held up while a cold JVM loads its classes.
      answers.release();
      try (ChildJvm process = start(database)) {
        GatewayClient gateway = client(http, process);
        assertThat(arrived.take()).isEqualTo("1");
        gateway.awaitText(first, "DELIVERED", ofMillis(10));
        try (WebSocket feed = http.webSocket(gateway.base().replace("http", "ws") + "/feed")) {
          gateway.awaitText("/metrics", "gateway_feed_readers 1", ofMillis(10));
          answers.release();
          String second = requireNonNull(gateway.submit(hook, 2).header("Location"));
          assertThat(arrived.take()).isEqualTo("2");
          assertThat(newsOf(second, feed)).contains("DELIVERED");
          String last = requireNonNull(gateway.submit(hook, 3).header("Location"));
          assertThat(arrived.take()).isEqualTo("3");
          process.signal("TERM");
          assertThat(feed.receive()).isNull();
          answers.release();
          assertThat(Async.toThread(() -> process.finish(143))).doesNotContain("SEVERE");
          try (ChildJvm third = start(database)) {
            assertThat(client(http, third).get(last)).contains("DELIVERED", "\"attempts\":1");
          }
        }
      }
    }
  }

  /** Skips the news of an earlier event. */
  private static String newsOf(String location, WebSocket feed) throws IOException {
    String id = "\"id\":" + location.substring(location.lastIndexOf('/') + 1) + ",";
    String news;
    do {
      news = requireNonNull(feed.receive()).text();
    } while (!news.contains(id));
    return news;
  }

  private static ChildJvm start(String database) throws Exception {
    return Async.toThread(
        () -> new ChildJvm("", List.of(), Gateway.class, 0, database), process -> {});
  }

  private static GatewayClient client(AsyncHttpClient http, ChildJvm process) {
    Async.toThread(() -> process.awaitOutput("Listening on 127.0.0.1:"));
    String address = process.output().replaceAll("(?s).*Listening on (\\S+).*", "$1");
    return new GatewayClient(http, "http://" + address);
  }
}
