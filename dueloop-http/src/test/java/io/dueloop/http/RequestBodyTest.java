package io.dueloop.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dueloop.task.Async;
import io.dueloop.task.Promise;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.concurrent.TimeoutException;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

class RequestBodyTest extends ServerFixture {
  private static final String EXPECT = "Expect: 100-continue";
  private static final Handler DENY = request -> Response.of(401);
  private static final Handler STREAM_BACK =
      request -> Response.of(200).withBody(out -> request.body().transferTo(out));

  @Test
  void aSmallBodyThatWasIgnoredIsDroppedAndNeverTakenForARequest() throws Exception {
    String body = head("GET /smuggled");
    inTask(
        () -> {
          Peer peer = serve(DENY);
          assertThat(peer.ask("POST /", "Content-Length: " + body.length()).closes()).isFalse();
          Async.sleep(ofMillis(100));
          peer.send(body).assertServesNext();
          peer.send(head("POST /", CHUNKED) + "1\r\na\r\n0\r\n\r\n").reply();
          peer.assertServesNext();
        });
  }

  @Test
  void aLargeOrEndlessBodyThatWasIgnoredClosesTheConnection() throws Exception {
    inTask(
        () -> {
          serve(DENY)
              .send(head("POST /", "Content-Length: " + (100 << 20)) + head("GET /next"))
              .assertRefused(401);
          serve(DENY).send(head("POST /", CHUNKED) + "1\r\na\r\n").assertRefused(401);
        });
  }

  @Test
  void lateChunksThatAStreamedResponseIgnoredAreDroppedUpToTheLimit() throws Exception {
    inTaskHoldingClock(
        () -> {
          Peer peer = serve(request -> Response.of(200).withBody(out -> out.write("abc")));
          assertThat(peer.ask("POST /", CHUNKED).closes()).isFalse();
          peer.send("1\r\na\r\n0\r\n\r\n").assertServesNext();
          peer.ask("POST /", CHUNKED);
          assertThat(peer.send("100000\r\n" + "a".repeat(400_000)).rest()).isEmpty();
        });
  }

  @Test
  void continueIsSentAtTheFirstReadAndShiftsNoLaterResponse() throws Exception {
    inTask(
        () -> {
          Peer peer =
              serve(
                  request -> {
                    Async.sleep(ofMillis(100));
                    return echo.handle(request);
                  });
          peer.send(head("POST /a", EXPECT, "Content-Length: 1"));
          assertThat(peer.replyHead().status()).isEqualTo(100);
          assertThat(millis()).isEqualTo(100);
          peer.send("b" + head("HEAD /c") + head("GET /d"));
          assertThat(peer.reply().body()).isEqualTo("/ab");
          assertThat(peer.replyHead().headers()).containsEntry("Content-Length", "2");
          assertThat(peer.reply().body()).isEqualTo("/d");
        });
  }

  @Test
  void aHandlerThatDoesNotReadSendsNoContinueAndCloses() throws Exception {
    inTask(() -> serve(DENY).send(head("POST /", EXPECT, "Content-Length: 1")).assertRefused(401));
  }

  @Test
  void aResponseCanStreamTheRequestsOwnBody() throws Exception {
    inTask(
        () -> {
          Peer peer = serve(STREAM_BACK).send(head("POST /", EXPECT, CHUNKED));
          assertThat(peer.replyHead().status()).isEqualTo(100);
          assertThat(peer.replyHead().closes()).isFalse();
          assertThat(peer.send("1\r\na\r\n").chunk()).isEqualTo("a");
          assertThat(peer.send("1\r\nb\r\n").chunk()).isEqualTo("b");
          assertThat(peer.send("0\r\n\r\n").chunk()).isEmpty();
          peer.assertServesNext();
        });
  }

  @Test
  void aBadChunkCutsTheResponseThatStreamsItAndIsNotReported() throws Exception {
    inTask(
        () -> {
          Peer peer = serve(STREAM_BACK).send(head("POST /", CHUNKED) + "1\r\na\r\n");
          peer.replyHead();
          peer.chunk();
          assertThatThrownBy(peer.send("zz\r\n")::rest).isInstanceOf(IOException.class);
        });
  }

  @Test
  void aBodyAboveTheLimitGets413AtOnce() throws Exception {
    HttpOptions five = DEFAULTS.withBodyLimit(5);
    inTask(
        () -> {
          Peer peer = serve(five, echo).send(head("POST /", "Content-Length: 5") + "12345");
          assertThat(peer.reply().body()).isEqualTo("/12345");
          peer.send(head("POST /", EXPECT, "Content-Length: 6")).assertRefused(413);
          serve(five, echo).send(head("POST /", CHUNKED) + "6\r\n123456").assertRefused(413);
          serve(echo).send(head("POST /", "Content-Length: 16777217")).assertRefused(413);
        });
    assertThat(millis()).isZero();
  }

  @Test
  void aLargeBodyIsReadWholeAlsoAfterATimeOut() throws Exception {
    String half = "0123456".repeat(80_000);
    inTask(
        () -> {
          Peer peer =
              serve(
                  request -> {
                    assertThatThrownBy(() -> Async.timeout(ofMillis(50), request::bytes))
                        .isInstanceOf(TimeoutException.class);
                    assertThat(request.bytes()).isSameAs(request.bytes());
                    return Response.text("" + request.text().equals(half + half));
                  });
          holdingClock(
              () -> peer.send(head("POST /", "Content-Length: " + 2 * half.length()) + half));
          Async.sleep(ofMillis(100));
          assertThat(holdingClock(() -> peer.send(half).reply()).body()).isEqualTo("true");
        });
  }

  @Test
  void aReaderThatOutlivesItsRequestGetsNothingOfTheNext() throws Exception {
    Promise<Throwable> thrown = new Promise<>(loop);
    inTask(
        () -> {
          Peer peer =
              serve(
                  request -> {
                    Async.spawn(() -> thrown.complete(catchThrowable(request::text)));
                    Async.yieldNow();
                    return Response.of(202);
                  });
          peer.send(head("POST /", "Content-Length: 5")).assertRefused(202);
          assertThat(thrown.await()).isInstanceOf(IOException.class);
        });
  }

  @Test
  void aGzipBodyIsInflatedAndTheLimitCountsTheResult() throws Exception {
    inTask(
        () -> {
          Peer peer =
              serve(
                  DEFAULTS.withBodyLimit(1000),
                  request -> Response.text(request.header("Content-Encoding") + request.text()));
          assertThat(peer.send(gzipPost(gzip("abc"))).reply().body()).isEqualTo("nullabc");
          peer.send(gzipPost(gzip("a".repeat(100_000)))).assertRefused(413);
        });
  }

  @Test
  void aGzipBodyThatIsCorruptOrCutGets400() throws Exception {
    inTask(
        () -> {
          serve(echo).send(gzipPost("this is not gzip")).assertRefused(400);
          serve(echo).send(gzipPost(gzip("abc").substring(0, 15))).assertRefused(400);
        });
  }

  private static String gzipPost(String body) {
    return head("POST /", "Content-Encoding: gzip", "Content-Length: " + body.length()) + body;
  }

  static String gzip(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(ISO_8859_1));
    }
    return bytes.toString(ISO_8859_1);
  }
}
