package io.dueloop.http.websocket;

import static io.dueloop.http.websocket.WebSocketFixture.ANY_PORT;
import static io.dueloop.http.websocket.WebSocketFixture.DEFAULTS;
import static io.dueloop.http.websocket.WebSocketFixture.listen;
import static io.dueloop.http.websocket.WebSocketFixture.next;
import static io.dueloop.http.websocket.WebSocketFixture.url;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.LoopGroup;
import io.dueloop.http.AsyncHttpClient;
import io.dueloop.http.Http;
import io.dueloop.http.Response;
import io.dueloop.http.WebSocket;
import io.dueloop.http.WebSocketHandler;
import io.dueloop.net.NetOptions;
import io.dueloop.net.Server;
import io.dueloop.net.Tls;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import io.dueloop.testing.Certificates;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.Random;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** WebSockets over TLS and on the loops of a group. Other threads take part, so time is real. */
class WebSocketTransportTest {
  private static void assertEchoes(WebSocket socket) throws IOException {
    byte[] large = new byte[200_000];
    new Random(1).nextBytes(large);
    socket.send("hello");
    assertThat(next(socket).text()).isEqualTo("hello");
    socket.send(large);
    assertThat(next(socket).bytes()).isEqualTo(large);
  }

  @Test
  @Tag("slow")
  void messagesCrossTlsAndTheCertificateIsChecked() throws Exception {
    NetOptions net =
        NetOptions.defaults()
            .withResolver(host -> List.of(InetAddress.getByAddress(new byte[] {127, 0, 0, 1})));
    NetOptions serving = net.withTls(Tls.server(Certificates.server()));
    NetOptions trusting = net.withTls(Tls.client(Certificates.client()));
    Async.run(
        () -> {
          try (Server server = listen(DEFAULTS.withNet(serving), WebSocketFixture::echo);
              AsyncHttpClient client = AsyncHttpClient.create(DEFAULTS.withNet(trusting));
              AsyncHttpClient wary = AsyncHttpClient.create(DEFAULTS.withNet(net))) {
            String url = "wss://localhost:" + server.port();
            assertThatThrownBy(() -> wary.webSocket(url)).isInstanceOf(SSLException.class);
            try (WebSocket socket = client.webSocket(url)) {
              assertEchoes(socket);
              Task<?> stop = Async.spawn(() -> server.shutdown(ofSeconds(30)));
              assertThat(socket.receive()).isNull();
              stop.await();
            }
          }
        });
  }

  @Test
  void aGroupServesSocketsOnItsLoopsAndAShutdownClosesThem() throws Exception {
    WebSocketHandler handler =
        socket -> {
          socket.send(EventLoop.current().name());
          WebSocketFixture.echo(socket);
        };
    try (LoopGroup group = LoopGroup.start(2, EventLoop.builder().name("web"))) {
      Async.run(
          () -> {
            try (Server server =
                    Http.listen(group, ANY_PORT, DEFAULTS, request -> Response.webSocket(handler));
                AsyncHttpClient client = AsyncHttpClient.create();
                WebSocket first = client.webSocket(url("ws", server));
                WebSocket second = client.webSocket(url("ws", server))) {
              assertThat(List.of(next(first).text(), next(second).text()))
                  .containsExactlyInAnyOrder("web-1", "web-2");
              assertEchoes(first);
              assertEchoes(second);
              Task<?> stop = Async.spawn(() -> server.shutdown(ofSeconds(30)));
              assertThat(first.receive()).isNull();
              assertThat(second.receive()).isNull();
              stop.await();
            }
          });
    }
  }
}
