package io.dueloop.http.client;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.dueloop.EventLoop;
import io.dueloop.http.AsyncHttpClient;
import io.dueloop.http.HttpException;
import io.dueloop.http.HttpOptions;
import io.dueloop.http.Request;
import io.dueloop.http.Response;
import io.dueloop.net.ConnectionHandler;
import io.dueloop.net.Net;
import io.dueloop.sim.Simulation;
import io.dueloop.task.Action;
import io.dueloop.task.Async;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Runs a client against a scripted server, in a simulation. The server has ports 80 and 81. */
abstract class ClientFixture {
  interface Script {
    /** Called for each request, once its headers have come. */
    void answer(Peer peer) throws Exception;
  }

  interface Use {
    void run(AsyncHttpClient client) throws Exception;
  }

  static final String URL = "http://server";

  HttpOptions options = HttpOptions.defaults();

  /** The connections that the server has accepted, and those of them that it still serves. */
  int accepted;

  int open;

  /** The method and path of each request that the server has got. */
  final List<String> requests = new ArrayList<>();

  final void run(Script script, Use use) {
    Simulation.explore(
        1,
        sim -> {
          accepted = 0;
          open = 0;
          requests.clear();
          sim.host(
              "server",
              host -> {
                Net.listen(new InetSocketAddress(80), serving(script));
                Net.listen(new InetSocketAddress(81), serving(script));
              });
          sim.client(
              "app",
              host -> {
                try (AsyncHttpClient client = AsyncHttpClient.create(options)) {
                  use.run(client);
                }
              });
        });
  }

  final ConnectionHandler serving(Script script) {
    return connection -> {
      Peer peer = new Peer(connection, ++accepted);
      open++;
      try {
        while (peer.next()) {
          requests.add(peer.method() + " " + peer.path());
          script.answer(peer);
        }
      } catch (IOException ended) {
        // Either side has closed, which the test sees from the client's side.
      } finally {
        open--;
      }
    };
  }

  static Response get(AsyncHttpClient client, String path) throws IOException {
    return client.handle(Request.get(URL + path));
  }

  static long seconds() {
    return Duration.ofNanos(EventLoop.current().time()).toSeconds();
  }

  /** In virtual time, this lets all that is under way come to rest. */
  static void settle() {
    Async.sleep(Duration.ofMillis(100));
  }

  static IOException assertFails(String naming, Action<?> call) {
    IOException thrown = assertThrows(IOException.class, call::run);
    assertFalse(thrown instanceof HttpException, thrown::toString);
    assertTrue(String.valueOf(thrown.getMessage()).contains(naming), thrown::toString);
    return thrown;
  }
}
