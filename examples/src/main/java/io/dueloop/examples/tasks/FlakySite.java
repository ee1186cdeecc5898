package io.dueloop.examples.tasks;

import static java.util.stream.Collectors.joining;

import io.dueloop.http.Http;
import io.dueloop.http.Request;
import io.dueloop.http.Response;
import io.dueloop.net.Server;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;

/** A small web site on loopback, where some pages fail at first and one always does. */
final class FlakySite {
  private static final Response HTML =
      Response.of(200).withHeader("Content-Type", "text/html; charset=utf-8");

  private final Set<String> asked = new HashSet<>();

  Server listen() throws IOException {
    return Http.listen(new InetSocketAddress("127.0.0.1", 0), this::answer);
  }

  private Response answer(Request request) throws Exception {
    boolean firstTime = asked.add(request.path());
    return switch (request.path()) {
      case "/" -> page(200, "/about", "/busy", "/stuck", "/broken");
      case "/about" -> page(200, "/", "/missing");
      case "/archive" -> page(200, "/about");
      case "/busy" -> page(firstTime ? 503 : 200, "/archive");
      case "/broken" -> page(500, "/");
      case "/stuck" -> {
        if (firstTime) {
          request.disconnected().await(); // Until the crawler gives up.
        }
        yield page(200, "/");
      }
      default -> page(404, "/");
    };
  }

  private static Response page(int status, String... links) {
    return HTML.withStatus(status)
        .withBody(
            Stream.of(links)
                .map(link -> "<a href=\"" + link + "\">" + link + "</a>")
                .collect(joining("\n")));
  }
}
