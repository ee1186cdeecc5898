package io.dueloop.http.websocket;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.dueloop.http.AsyncHttpClient;
import io.dueloop.http.Handler;
import io.dueloop.http.Http;
import io.dueloop.http.Response;
import io.dueloop.http.WebSocket;
import io.dueloop.sim.Fault;
import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import io.dueloop.task.Async;
import java.net.InetSocketAddress;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A client's WebSocket whose server loses power. A report to the loop would fail the run. */
class WebSocketOutageTest {
  /** The server is back, and resets the connection, before or after the client has given up. */
  @ParameterizedTest
  @ValueSource(ints = {1, 10})
  void theSocketTellsOfLostMessagesAndTheLoopDoesNot(int secondsDown) {
    Handler site = request -> Response.webSocket(WebSocket::receive);
    Simulation.explore(
        3,
        sim -> {
          SimHost server = sim.host("site", host -> Http.listen(new InetSocketAddress(80), site));
          sim.client(
              "app",
              host -> {
                try (AsyncHttpClient client = AsyncHttpClient.create()) {
                  WebSocket socket = client.webSocket("ws://site/");
                  sim.inject(
                      Fault.of(Fault.Kind.POWER_LOSS, server).lasting(ofSeconds(secondsDown)));
                  socket.send(new byte[32_000]);
                  socket.close();
                  assertThatIOException().isThrownBy(socket::receive);
                  assertThat(socket.closeCode()).isEqualTo(1006);
                  Async.sleep(ofMinutes(2));
                }
              });
        });
  }
}
