package io.dueloop.http.oracle;

import static io.dueloop.http.oracle.SimulatedSite.content;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.http.AsyncHttpClient;
import io.dueloop.http.Request;
import io.dueloop.http.Response;
import io.dueloop.http.WebSocket;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;

/** The client's side of {@link SimulatedHttpTest}. A visit gets the right answer, or throws. */
record SimulatedVisitor(AsyncHttpClient client, String origin, Random random) {
  enum Visit {
    WHOLE,
    STREAMED,
    FILE,
    GZIP,
    REDIRECT,
    HEAD,
    POST,
    STREAMED_POST,
    EXPECTING_POST,
    REDIRECTED_POST,
    UNREAD_POST,
    PUT,
    ABANDONED,
    WEB_SOCKET,
    CUT_GZIP,
    FAILING_DOWNLOAD,
    FAILING_UPLOAD;

    boolean mustFail() {
      return this == CUT_GZIP || this == FAILING_DOWNLOAD || this == FAILING_UPLOAD;
    }
  }

  void visit(Visit visit, int id) throws IOException {
    if (visit == Visit.WEB_SOCKET) {
      chat(id);
      return;
    }
    try (Response response = client.handle(request(visit, id).withHeader("X-Id", "" + id))) {
      if (response.status() == 400 && response.header("X-Id") == null) {
        throw new EOFException("The server says that the request was cut.");
      }
      assertThat(response.status()).as("the status of %s %d", visit, id).isEqualTo(200);
      assertThat(response.header("X-Id")).as("whose answer it is").isEqualTo("" + id);
      switch (visit) {
        case HEAD -> assertThat(response.bytes()).isEmpty();
        case ABANDONED ->
            assertThat(response.body().readExactly(4)).isEqualTo(Arrays.copyOf(content(id), 4));
        default -> assertSame(random.nextBoolean() ? response.bytes() : stream(response, id), id);
      }
    }
    assertThat(visit.mustFail()).as("%s looked whole", visit).isFalse();
  }

  private Request request(Visit visit, int id) {
    byte[] body = content(id);
    return switch (visit) {
      case WHOLE, WEB_SOCKET -> to("GET", "whole", id);
      case STREAMED, ABANDONED -> to("GET", "streamed", id);
      case FILE -> to("GET", "file", id);
      case GZIP -> to("GET", "gzip", id);
      case REDIRECT -> to("GET", "moved", id);
      case HEAD -> to("HEAD", "streamed", id);
      case POST -> to("POST", "echo", id).withBody(body);
      case STREAMED_POST -> to("POST", "echo", id).withBody(SimulatedSite.inPieces(body, random));
      case EXPECTING_POST ->
          to("POST", "echo", id).withHeader("Expect", "100-continue").withBody(body);
      case REDIRECTED_POST -> to("POST", "moved", id).withBody(body);
      case UNREAD_POST -> to("POST", "unread", id).withBody(body);
      case PUT -> to("PUT", "echo", id).withBody(body);
      case CUT_GZIP -> to("GET", "cut-gzip", id);
      case FAILING_DOWNLOAD -> to("GET", "failing", id);
      case FAILING_UPLOAD ->
          to("POST", "echo", id)
              .withBody(
                  SimulatedSite.failing(
                      body,
                      () -> {
                        throw new IOException("It fails on purpose.");
                      }));
    };
  }

  private Request to(String method, String route, int id) {
    return Request.of(method, origin + "/" + route + "/" + id);
  }

  private static byte[] stream(Response response, int id) throws IOException {
    ByteBuffer got = ByteBuffer.allocate(content(id).length + 1);
    while (got.hasRemaining() && response.body().read(got) >= 0) {}
    return Arrays.copyOf(got.array(), got.position());
  }

  private void chat(int id) throws IOException {
    try (WebSocket socket = client.webSocket(origin.replace("http", "ws") + "/socket")) {
      for (int message = id; message < id + 3; message++) {
        socket.send(content(message));
        WebSocket.Message echo = socket.receive();
        assertThat(echo).as("an echo, since the server never closes first").isNotNull();
        assertSame(echo.bytes(), message);
      }
    }
  }

  private static void assertSame(byte[] got, int id) {
    assertThat(Arrays.mismatch(got, content(id))).as("where body %d differs", id).isEqualTo(-1);
  }
}
