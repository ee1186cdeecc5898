package io.dueloop.examples.tasks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;

/** A small web site on loopback, where some pages fail at first and one always does. */
final class FlakySite implements AutoCloseable {
  private final HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);

  /** Only the server's one thread uses it. */
  private final Set<String> asked = new HashSet<>();

  FlakySite() throws IOException {
    server.createContext("/", this::handle);
    server.start();
  }

  URI home() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/");
  }

  private void handle(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().getPath();
    boolean firstTime = asked.add(path);
    switch (path) {
      case "/" -> answer(exchange, 200, "/about", "/busy", "/stuck", "/broken");
      case "/about" -> answer(exchange, 200, "/", "/missing");
      case "/archive" -> answer(exchange, 200, "/about");
      case "/busy" -> answer(exchange, firstTime ? 503 : 200, "/archive");
      case "/broken" -> answer(exchange, 500, "/");
      case "/stuck" -> {
        if (!firstTime) { // The first request is never answered.
          answer(exchange, 200, "/");
        }
      }
      default -> answer(exchange, 404, "/");
    }
  }

  private static void answer(HttpExchange exchange, int status, String... links)
      throws IOException {
    byte[] html =
        Stream.of(links)
            .map(link -> "<a href=\"" + link + "\">" + link + "</a>")
            .collect(joining("\n"))
            .getBytes(UTF_8);
    try (exchange) {
      exchange.sendResponseHeaders(status, html.length);
      exchange.getResponseBody().write(html);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
