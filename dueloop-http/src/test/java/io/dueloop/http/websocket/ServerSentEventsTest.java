package io.dueloop.http.websocket;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.dueloop.http.AsyncHttpClient;
import io.dueloop.http.Http;
import io.dueloop.http.Request;
import io.dueloop.http.Response;
import io.dueloop.net.Server;
import io.dueloop.task.Async;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class ServerSentEventsTest extends WebSocketFixture {
  @Test
  void eventsLeaveAtOnceAndALineBreakStartsNoField() throws Exception {
    inTask(
        () -> {
          Server server =
              Http.listen(
                  ANY_PORT,
                  request ->
                      Response.events(
                          events -> {
                            events.send("a\nid: 1\r\n\revent: $1\n");
                            Async.sleep(ofSeconds(1));
                            assertThatIllegalArgumentException()
                                .isThrownBy(() -> events.send("a\rb", null, ""));
                            assertThatIllegalArgumentException()
                                .isThrownBy(() -> events.send(null, "a\nb", ""));
                            events.send("tick", "7", " é");
                            events.comment("x\ndata: y");
                          }));
          try (AsyncHttpClient client = AsyncHttpClient.create();
              Response response = client.handle(Request.get(url("http", server)))) {
            assertThat(response.header("Content-Type")).isEqualTo("text/event-stream");
            for (byte[] event;
                (event = response.body().readUntil(new byte[] {'\n', '\n'})) != null; ) {
              note(new String(event, UTF_8).replace('\n', '|'));
            }
          }
        });
    assertThat(log)
        .containsExactly(
            "data: a|data: id: 1|data: |data: event: $1|data: @0",
            "event: tick|id: 7|data:  é@1000",
            ": x|: data: y@1000");
  }

  @Test
  void sendThrowsOnceTheClientHasLeftAndNothingIsReported() throws Exception {
    inTask(
        () -> {
          Server server =
              Http.listen(
                  ANY_PORT,
                  request ->
                      Response.events(
                          events -> {
                            try {
                              Async.every(ofSeconds(1), () -> events.send("tick"));
                            } catch (IOException e) {
                              ended.complete(loop.time() / 1_000_000);
                              throw e;
                            }
                          }));
          RawPeer.open(server, "GET / HTTP/1.1\r\nHost: h\r\n").connection().abort();
          assertThat(ended.await()).isLessThanOrEqualTo(2000);
          server.shutdown(ofSeconds(1));
        });
  }
}
