package io.dueloop.http.websocket;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.http.Handler;
import io.dueloop.http.Http;
import io.dueloop.http.Response;
import io.dueloop.net.Server;
import io.dueloop.sync.AsyncEvent;
import io.dueloop.task.Async;
import io.dueloop.testing.Browser;
import io.dueloop.testing.ChildJvm;
import java.net.URI;
import java.net.http.HttpClient;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Clients that we did not write, and a small heap. */
class WebSocketPeersTest extends WebSocketFixture {
  @Test
  @Tag("slow")
  void theJdksClientGetsItsMessagesBack() throws Exception {
    Server server =
        Async.submit(realLoop().start(), () -> listen(DEFAULTS, WebSocketFixture::echo)).get();
    var heard = new LinkedBlockingQueue<String>();
    var listener =
        new java.net.http.WebSocket.Listener() {
          private final StringBuilder text = new StringBuilder();

          @Override
          public @Nullable CompletionStage<?> onText(
              java.net.http.WebSocket from, CharSequence part, boolean last) {
            text.append(part);
            if (last) {
              heard.add(text.toString());
              text.setLength(0);
            }
            from.request(1);
            return null;
          }

          @Override
          public @Nullable CompletionStage<?> onClose(
              java.net.http.WebSocket from, int code, String reason) {
            heard.add("closed " + code);
            return null;
          }
        };
    var jdk =
        HttpClient.newHttpClient()
            .newWebSocketBuilder()
            .buildAsync(URI.create(url("ws", server)), listener)
            .get();
    Random random = new Random(1);
    for (int i = 0; i < 100; i++) {
      String part = "aé€😀".repeat(random.nextInt(1 << random.nextInt(16)));
      int parts = 1 + random.nextInt(3);
      for (int left = parts; left > 0; left--) {
        jdk.sendText(part, left == 1).get();
        jdk.sendPing(ByteBuffer.allocate(random.nextInt(126))).get();
      }
      assertThat(heard.take().equals(part.repeat(parts))).as("message %d", i).isTrue();
    }
    jdk.sendClose(4000, "done").get();
    assertThat(heard.take()).isEqualTo("closed 4000");
  }

  @Test
  @EnabledIfSystemProperty(named = "chromium", matches = ".+")
  void chromiumExchangesMessagesAndReadsEvents(@TempDir Path folder) throws Exception {
    CompletableFuture<String> told = new CompletableFuture<>();
    AsyncEvent done = new AsyncEvent();
    Handler site =
        request ->
            switch (request.path()) {
              case "/events" ->
                  Response.events(events -> events.send("a\r\nid: 1\rb"))
                      .withHeader("Access-Control-Allow-Origin", "*");
              case "/hold" -> {
                Async.timeout(ofSeconds(30), done::await);
                yield Response.of(204);
              }
              default ->
                  Response.webSocket(
                      socket -> {
                        echo(socket);
                        told.complete(socket.closeCode() + " " + socket.closeReason());
                        done.set();
                      });
            };
    Server server =
        Async.submit(
                realLoop().start(),
                () -> Http.listen(ANY_PORT, DEFAULTS.withAllowedOrigins("*"), site))
            .get();
    // The image keeps the page loading until the socket has closed.
    String page =
        """
        <img src="httpBASEhold"><script>
        const text = "é😀".repeat(200000);
        new EventSource("httpBASEevents").onmessage = (event) => {
          event.target.close();
          const socket = new WebSocket("wsBASE");
          socket.onopen = () => socket.send(text);
          socket.onmessage = (echo) => socket.close(4000, (echo.data === text) + " " + event.data);
        };
        </script>
        """;
    Path file =
        Files.writeString(
            folder.resolve("page.html"),
            "<meta charset=utf-8>" + page.replace("BASE", url("", server)));
    assertThat(Browser.use(file, 600, "", "say('loaded')")).containsExactly("loaded");
    assertThat(told).isCompletedWithValue("4000 true a\nid: 1\nb");
  }

  @Test
  @Tag("slow")
  void floodsAndLargeMessagesFitASmallHeap() throws Exception {
    try (ChildJvm child = new ChildJvm("", List.of("-Xmx64m"), Flood.class)) {
      assertThat(child.finish(0))
          .contains("4096 in order", "largest 16777216", "88 1009")
          .doesNotContain("OutOfMemory");
    }
  }

  static final class Flood {
    private Flood() {}

    public static void main(String[] args) throws Exception {
      Async.run(
          () -> {
            RawPeer peer =
                serve(
                    DEFAULTS,
                    socket -> {
                      Async.sleep(ofSeconds(1));
                      int count = 0;
                      while (count < 4096
                          && ByteBuffer.wrap(next(socket).bytes()).getInt() == count) {
                        count++;
                      }
                      System.out.println(count + " in order");
                      System.out.println("largest " + next(socket).bytes().length);
                      next(socket);
                    });
            byte[] piece = new byte[64 << 10];
            for (int i = 0; i < 4096; i++) {
              peer.send(RawPeer.BINARY, ByteBuffer.wrap(piece).putInt(i).array());
            }
            peer.sendHex("82 ff 0000000001000000 00000000");
            for (int i = 0; i < 256; i++) {
              peer.connection().write(piece);
            }
            for (int i = 0; i < 257; i++) {
              peer.send(i == 0 ? 2 : 0, piece);
            }
            System.out.println(peer.answering());
          });
    }
  }
}
