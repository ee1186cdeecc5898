package io.dueloop.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.Server;
import io.dueloop.testing.LoopFixture;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.TreeMap;

/** A server on loopback, and a client that writes and reads its bytes by hand. */
abstract class ServerFixture extends LoopFixture {
  static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
  static final HttpOptions DEFAULTS = HttpOptions.defaults();
  static final String CHUNKED = "Transfer-Encoding: chunked";

  /** Answers with the path and the body, and logs the path. */
  final Handler echo =
      request -> {
        log.add(request.path());
        return Response.text(request.path() + request.text());
      };

  /** A handler for {@code /}, beside {@code /next}, which shows that a connection is in order. */
  static Handler withNext(Handler handler) {
    return request ->
        request.path().equals("/next") ? Response.text("next") : handler.handle(request);
  }

  static Peer serve(Handler handler) throws IOException {
    return serve(DEFAULTS, handler);
  }

  static Peer serve(HttpOptions options, Handler handler) throws IOException {
    return connect(Http.listen(ANY_PORT, options, withNext(handler)));
  }

  static Peer connect(Server server) throws IOException {
    return new Peer(Net.connect(server.address()));
  }

  /** A request's head, for a start such as "GET /". */
  static String head(String start, String... headers) {
    StringBuilder head = new StringBuilder(start).append(" HTTP/1.1\r\nHost: h\r\n");
    for (String header : headers) {
      head.append(header).append("\r\n");
    }
    return head + "\r\n";
  }

  final long millis() {
    return loop.time() / 1_000_000;
  }

  record Reply(int status, Map<String, String> headers, String body) {
    boolean closes() {
      return "close".equals(headers.get("Connection"));
    }
  }

  record Peer(Connection connection) {
    Peer send(String text) throws IOException {
      connection.write(text.getBytes(ISO_8859_1));
      return this;
    }

    Reply ask(String start, String... headers) throws IOException {
      return send(head(start, headers)).reply();
    }

    private String line() throws IOException {
      return requireNonNull(connection.readLine(), "The stream has ended.");
    }

    Reply replyHead() throws IOException {
      String first = line();
      assertThat(first).matches("HTTP/1.1 \\d{3} .*");
      Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      for (String line = line(); !line.isEmpty(); line = line()) {
        String[] parts = line.split(": ", 2);
        headers.merge(parts[0], parts[1], (one, other) -> one + "|" + other);
      }
      return new Reply(Integer.parseInt(first.substring(9, 12)), headers, "");
    }

    Reply reply() throws IOException {
      Reply head = replyHead();
      String length = head.headers.get("Content-Length");
      StringBuilder body = new StringBuilder();
      if (length != null) {
        body.append(text(Integer.parseInt(length)));
      } else if (head.headers.containsKey("Transfer-Encoding")) {
        for (String chunk = chunk(); !chunk.isEmpty(); chunk = chunk()) {
          body.append(chunk);
        }
      } else {
        body.append(rest());
      }
      return new Reply(head.status, head.headers, body.toString());
    }

    String chunk() throws IOException {
      String chunk = text(Integer.parseInt(line(), 16));
      assertThat(line()).isEmpty();
      return chunk;
    }

    String text(int length) throws IOException {
      return new String(connection.readExactly(length), ISO_8859_1);
    }

    /** All up to a clean end of the stream. */
    String rest() throws IOException {
      StringBuilder all = new StringBuilder();
      ByteBuffer block = ByteBuffer.allocate(1 << 16);
      for (int count; (count = connection.read(block.clear())) >= 0; ) {
        all.append(new String(block.array(), 0, count, ISO_8859_1));
      }
      return all.toString();
    }

    void assertServesNext() throws IOException {
      assertThat(ask("GET /next").body()).isEqualTo("next");
    }

    void assertRefused(int status) throws IOException {
      Reply reply = reply();
      assertThat(reply.status()).isEqualTo(status);
      assertThat(reply.closes()).isTrue();
      assertThat(rest()).isEmpty();
    }
  }
}
