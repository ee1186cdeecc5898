package io.dueloop.simulations;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.dueloop.sim.Simulation;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** The JDK's {@code HttpClient} calls its {@code HttpServer}, under chaos. */
public final class HttpScenario implements Simulation.Scenario {
  private static final int PORT = 8080;

  @Override
  public void setUp(Simulation sim) {
    EchoCalls.asProcesses(sim, Server.class, Client.class);
  }

  public static final class Server {
    private Server() {}

    public static void main(String[] arguments) throws IOException {
      HttpServer server =
          HttpServer.create(new InetSocketAddress(EchoCalls.SERVER, PORT), 0, "/", Server::answer);
      server.setExecutor(Executors.newFixedThreadPool(4));
      server.start();
    }

    private static void answer(HttpExchange exchange) throws IOException {
      try (exchange) {
        String text = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        byte[] body = EchoCalls.answerTo(text).getBytes(UTF_8);
        exchange.sendResponseHeaders(200, body.length);
        exchange.getResponseBody().write(body);
      }
    }
  }

  public static final class Client {
    private Client() {}

    public static void main(String[] arguments) throws Exception {
      HttpClient client = HttpClient.newBuilder().connectTimeout(EchoCalls.PATIENCE).build();
      EchoCalls.make(text -> post(client, text));
      client.shutdownNow();
    }

    /** A request's own timeout ends with the response's head, so the wait has one too. */
    private static Optional<String> post(HttpClient client, String text)
        throws InterruptedException {
      HttpRequest request =
          HttpRequest.newBuilder(URI.create("http://" + EchoCalls.SERVER + ":" + PORT + "/"))
              .timeout(EchoCalls.PATIENCE)
              .POST(HttpRequest.BodyPublishers.ofString(text))
              .build();
      try {
        return Optional.of(
            client
                .sendAsync(request, HttpResponse.BodyHandlers.ofString())
                .get(2 * EchoCalls.PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .body());
      } catch (ExecutionException | TimeoutException failed) {
        return Optional.empty();
      }
    }
  }
}
