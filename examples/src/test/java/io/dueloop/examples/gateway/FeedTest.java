package io.dueloop.examples.gateway;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.LoopGroup;
import io.dueloop.http.AsyncHttpClient;
import io.dueloop.http.Http;
import io.dueloop.http.Response;
import io.dueloop.http.WebSocket;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.Server;
import io.dueloop.task.Async;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class FeedTest {
  private final MeterRegistry meters = new SimpleMeterRegistry();
  private final Feed feed = new Feed(meters);

  @Test
  @Tag("slow")
  void aReaderThatStallsIsDroppedAndOneOnAnotherLoopMissesNothing() throws Exception {
    try (LoopGroup group = LoopGroup.start(2, EventLoop.builder())) {
      Async.run(() -> Async.timeout(ofSeconds(120), () -> publishToTwo(group)));
    }
  }

  private void publishToTwo(LoopGroup group) throws IOException {
    InetSocketAddress any = new InetSocketAddress("127.0.0.1", 0);
    try (Server server =
            Http.listen(group, any, Gateway.OPTIONS, request -> Response.webSocket(feed::serve));
        AsyncHttpClient client = AsyncHttpClient.create();
        WebSocket quick = client.webSocket("ws://127.0.0.1:" + server.port());
        Connection stalled = Net.connect(server.address())) {
      stalled.write(
          """
          GET / HTTP/1.1\r
          Host: a\r
          Connection: Upgrade\r
          Upgrade: websocket\r
          Sec-WebSocket-Version: 13\r
          Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r
          \r
          """);
      while (meters.get("gateway.feed.readers").gauge().value() < 2) {
        Async.sleep(ofMillis(5));
      }
      String padding = " ".repeat(10_000);
      for (int n = 0; meters.counter("gateway.feed.dropped").count() == 0; n++) {
        feed.publish(n + padding);
        assertThat(requireNonNull(quick.receive()).text().strip()).isEqualTo(Integer.toString(n));
      }
      assertThat(meters.get("gateway.feed.readers").gauge().value()).isEqualTo(1);
      while (stalled.read(ByteBuffer.allocate(1 << 16))
          >= 0) {} // The server has ended the connection.
    }
  }
}
