package io.dueloop.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class BadRequestTest extends ServerFixture {
  private static final String NO_CHUNKS = "0\r\n\r\n";

  static Stream<Arguments> badHeads() {
    return Stream.of(
        arguments(400, head("POST /", "Content-Length: 5", CHUNKED) + NO_CHUNKS),
        arguments(400, head("POST /", CHUNKED, "Content-Length: 5") + NO_CHUNKS),
        arguments(400, head("POST /", CHUNKED, CHUNKED) + NO_CHUNKS),
        arguments(400, head("POST /", "Transfer-Encoding: gzip, chunked") + NO_CHUNKS),
        arguments(400, head("POST /", "Transfer-Encoding: chunked, gzip") + NO_CHUNKS),
        arguments(400, head("POST /", "Transfer-Encoding: identity")),
        arguments(400, head("POST /", "Transfer-Encoding: xchunked")),
        arguments(400, head("POST /", "Transfer-Encoding:")),
        arguments(400, head("POST /", "Transfer-Encoding: \013chunked") + NO_CHUNKS),
        arguments(400, head("POST /", "Transfer-Encoding : chunked") + NO_CHUNKS),
        arguments(400, head("POST /", "Transfer-Encoding:", " chunked") + NO_CHUNKS),
        arguments(400, "POST / HTTP/1.0\r\n" + CHUNKED + "\r\n\r\n" + NO_CHUNKS),
        arguments(400, head("POST /", "Content-Length: 1", "Content-Length: 2") + "ab"),
        arguments(400, head("POST /", "Content-Length: 1", "content-length: 1") + "a"),
        arguments(400, "POST / HTTP/1.0\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nab"),
        arguments(400, "POST / HTTP/1.0\r\nContent-Length: 1, 2\r\n\r\nab"),
        arguments(400, head("POST /", "Content-Length: 1, 1") + "a"),
        arguments(400, head("POST /", "Content-Length: +1") + "a"),
        arguments(400, head("POST /", "Content-Length: -1")),
        arguments(400, head("POST /", "Content-Length: 0x1") + "a"),
        arguments(400, head("POST /", "Content-Length:")),
        arguments(400, head("POST /", "Content-Length: 99999999999999999999")),
        arguments(400, head("GET /", "A: b", "\tfolded")),
        arguments(400, head("GET /", "A: b\nC: d")),
        arguments(400, head("GET /", "A: b\rC: d")),
        arguments(400, head("GET /", "A: b\0")),
        arguments(400, head("GET /", "No colon")),
        arguments(400, head("GET /", ": no name")),
        arguments(400, "GET / HTTP/1.1\r\n Host: h\r\n\r\n"),
        arguments(400, "GET / HTTP/1.1\nHost: h\n\n"),
        arguments(400, "GET / HTTP/1.1\r\n\r\n"),
        arguments(400, head("GET /", "Host: other")),
        arguments(400, "GET / HTTP/1.1\r\nHost: a/b\r\n\r\n"),
        arguments(400, "GET / HTTP/1.1\r\nHost: a b\r\n\r\n"),
        arguments(400, head("GET /%zz")),
        arguments(400, head("GET /a b")),
        arguments(400, head("GET /a\1")),
        arguments(400, head("GET a")),
        arguments(400, head("GET *")),
        arguments(400, head("G(T /")),
        arguments(400, head("GET ftp://h/")),
        arguments(400, head("GET http://user@h/")),
        arguments(400, head("CONNECT h:443")),
        arguments(400, "GET /\r\n\r\n"),
        arguments(400, "GET / http/1.1\r\nHost: h\r\n\r\n"),
        arguments(505, "GET / HTTP/3.0\r\nHost: h\r\n\r\n"),
        arguments(505, "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"),
        arguments(417, head("POST /", "Expect: more")),
        arguments(431, head("GET /", "A: " + "a".repeat(33_000))),
        arguments(414, head("GET /" + "a".repeat(33_000))),
        arguments(431, head("GET /" + "a".repeat(20_000), "A: " + "a".repeat(20_000))),
        arguments(431, head("GET /", "A:\r\n".repeat(9_000) + "A:")));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("badHeads")
  void aBadHeadIsRefusedAtOnceAndNothingAfterItIsServed(int status, String request)
      throws Exception {
    inTask(() -> serve(echo).send(request + head("GET /second")).assertRefused(status));
    assertThat(log).isEmpty();
    assertThat(millis()).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "zz\r\n",
        "-1\r\n",
        "\r\n",
        "1\nb\r\n",
        "1\r\nbc\r\n",
        "1\r\nb\n",
        "1;a\nb\r\nb\r\n",
        "1 1\r\nb\r\n",
        "100000001\r\nb\r\n",
        "ffffffffffffffffff\r\n",
        "0\r\nNo colon\r\n"
      })
  void aBadChunkFailsTheReadAndNothingAfterItIsServed(String bad) throws Exception {
    String request = head("POST /first", CHUNKED) + "1\r\na\r\n" + bad + NO_CHUNKS;
    inTask(() -> serve(echo).send(request + head("GET /second")).assertRefused(400));
    assertThat(log).containsExactly("/first");
  }

  @Test
  void aBadChunkThatNobodyReadsStillEndsTheConnection() throws Exception {
    inTask(
        () ->
            serve(request -> Response.of(401))
                .send(head("POST /", CHUNKED) + "zz\r\n" + head("GET /next"))
                .assertRefused(401));
  }

  @Test
  void theHeadersOfAnEarlyWebSocketDraftImplyNoBody() throws Exception {
    inTask(
        () -> {
          Peer peer = serve(echo);
          peer.send(head("GET /", "Sec-WebSocket-Key1: a", "Sec-WebSocket-Key2: b"));
          Reply reply = peer.send(head("GET /next")).reply();
          assertThat(reply.closes() ? reply.status() + peer.rest() : peer.reply().body())
              .isIn("400", "next");
        });
  }

  @Test
  void tlsOnAPlainPortIsRefusedAtOnce() throws Exception {
    inTask(() -> serve(echo).send("\026\003\001\002\000\001").assertRefused(400));
    assertThat(millis()).isZero();
  }

  @Test
  void aLineThatNeverEndsIsRefusedAtTheLimit() throws Exception {
    inTask(() -> serve(echo).send("GET /" + "a".repeat(33_000)).assertRefused(414));
    assertThat(millis()).isZero();
  }

  @Test
  void aHeadOfExactlyTheLimitIsServed() throws Exception {
    String request = head("GET /a");
    inTask(
        () -> {
          Peer peer = serve(DEFAULTS.withHeaderLimit(request.length()), echo);
          assertThat(peer.send(request + request).reply().status()).isEqualTo(200);
          assertThat(peer.reply().status()).isEqualTo(200);
          peer.send(head("GET /ab")).assertRefused(431);
        });
  }

  @Test
  void theRequestBeforeABadOneIsAnswered() throws Exception {
    inTask(
        () -> {
          Peer peer = serve(echo).send(head("GET /good") + "bad\r\n\r\n");
          assertThat(peer.reply().body()).isEqualTo("/good");
          peer.assertRefused(400);
        });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "GET / HTTP/1.1\r\nHo",
        "POST / HTTP/1.1\r\nHost: h\r\nContent-Length: 5\r\n\r\nab",
        "POST / HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n"
      })
  void aRequestThatIsCutShortGets400(String part) throws Exception {
    inTask(
        () -> {
          Peer peer = serve(echo).send(part);
          peer.connection().shutdownOutput();
          peer.assertRefused(400);
        });
  }
}
