package io.dueloop.http.client;

import static io.dueloop.http.client.ClientFixture.get;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.dueloop.http.AsyncHttpClient;
import io.dueloop.http.Http;
import io.dueloop.http.HttpOptions;
import io.dueloop.http.Response;
import io.dueloop.sim.Fault;
import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ClientNewAddressTest {
  @Test
  void aServerThatHasMovedIsFoundOnceItsOldConnectionHasTimedOut() {
    Simulation.explore(
        3,
        sim -> {
          sim.limit(Duration.ofHours(1));
          SimHost server =
              sim.host(
                  "server",
                  host ->
                      Http.listen(
                          new InetSocketAddress(80),
                          request -> Response.text("boot " + host.boots())));
          sim.client(
              "app",
              host -> {
                try (AsyncHttpClient client = AsyncHttpClient.create(HttpOptions.defaults())) {
                  assertEquals("boot 1", get(client, "/").text());
                  for (int boot = 2; boot < 5; boot++) {
                    sim.inject(
                        Fault.of(Fault.Kind.NEW_ADDRESS, server).lasting(Duration.ofSeconds(1)));
                    sim.awaitCalm();
                    assertThrows(SocketTimeoutException.class, () -> get(client, "/"));
                    assertEquals("boot " + boot, get(client, "/").text());
                  }
                }
              });
        });
  }
}
