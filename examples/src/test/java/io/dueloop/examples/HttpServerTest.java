package io.dueloop.examples;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.VirtualClock;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.NetOptions;
import io.dueloop.task.Async;
import java.util.StringJoiner;
import org.junit.jupiter.api.Test;

class HttpServerTest {
  private static String exchange(String request) throws Exception {
    VirtualClock clock = new VirtualClock();
    clock.waitBeforeJump(ofMillis(200));
    try (EventLoop loop = EventLoop.builder().clock(clock).build()) {
      return Async.run(
          loop,
          () -> {
            try (Connection client =
                Net.connect(
                    HttpServer.listen(0).address(),
                    NetOptions.defaults().withUnterminatedLastLine())) {
              client.write(request);
              StringJoiner seen = new StringJoiner("|");
              for (String line; (line = client.readLine()) != null; ) {
                if (line.matches("[A-Z][^:]*")) {
                  seen.add(line);
                }
              }
              return seen + " at " + loop.time() / 1_000_000;
            }
          });
    }
  }

  @Test
  void pipelinedRequestsAreAnsweredInOrderAndASlowOneTimesOut() throws Exception {
    assertThat(
            exchange(
                "GET /sleep/300 HTTP/1.1\r\nHost: a\r\n\r\nGET /sleep/5000 HTTP/1.1\r\nHost: a\r\n\r\nGET /?q HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n"))
        .isEqualTo(
            "HTTP/1.1 200 OK|Slept 300 ms|HTTP/1.1 504 Gateway Timeout|No answer within 1 s|HTTP/1.1 200 OK|Hello at 1300");
  }

  @Test
  void garbageIsRefusedAndASilentClientDropped() throws Exception {
    assertThat(exchange("GET /sleep/5 HTTP/1.1\r\nHost: a\r\n\r\nnonsense\r\n\r\n"))
        .contains("Slept 5 ms|HTTP/1.1 400 Bad Request")
        .endsWith(" at 5");
    assertThat(exchange("")).endsWith(" at 30000");
  }
}
