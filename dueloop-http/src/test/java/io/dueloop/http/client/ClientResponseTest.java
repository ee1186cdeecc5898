package io.dueloop.http.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.dueloop.http.Request;
import io.dueloop.http.Response;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClientResponseTest extends ClientFixture {
  private static final String CHUNKED = "Transfer-Encoding: chunked";
  private static final String GZIP = "Content-Encoding: gzip";
  private static final String TEXT = "The quick brown fox. ".repeat(5);

  /** Answers the nth request with the nth of these, and closes. */
  private Script sending(List<String> responses) {
    return peer -> {
      peer.send(responses.get(requests.size() - 1));
      peer.connection.close();
    };
  }

  @Test
  void responseThatIsCutAtAnyByteNeverLooksWhole() throws IOException {
    List<String> cut = new ArrayList<>();
    String packed = Peer.gzip(TEXT);
    for (String whole :
        List.of(
            Peer.head(200, 10) + "0123456789",
            Peer.head(200, -1, CHUNKED) + Peer.chunkOf("hello") + Peer.chunkOf(""))) {
      for (int end = 0; end < whole.length(); end++) {
        cut.add(whole.substring(0, end));
      }
    }
    for (int end = 1; end < packed.length(); end++) {
      cut.add(
          Peer.head(200, end % 2 == 0 ? end : -1, GZIP, "Connection: close")
              + packed.substring(0, end));
    }
    assertEachFails(cut);
  }

  private void assertEachFails(List<String> responses) {
    run(
        sending(responses),
        client -> {
          for (String response : responses) {
            assertThrows(IOException.class, () -> get(client, "/").text(), response);
            settle();
          }
          assertTrue(seconds() < 60);
        });
  }

  @Test
  void corruptGzipFails() throws IOException {
    String packed = Peer.gzip(TEXT);
    List<String> bodies = new ArrayList<>(List.of("plain text, and no gzip", packed + "!"));
    for (int at : new int[] {0, 2, 12, packed.length() - 8, packed.length() - 1}) {
      bodies.add(
          packed.substring(0, at) + (char) (packed.charAt(at) ^ 0x55) + packed.substring(at + 1));
    }
    assertEachFails(bodies.stream().map(body -> Peer.head(200, -1, GZIP) + body).toList());
  }

  @Test
  void headersAboveTheLimitAndEndlessInterimResponsesFail() {
    run(
        sending(
            List.of(
                Peer.head(200, 0, "A: " + "a".repeat(33 << 10)),
                Peer.head(103, -1).repeat(1000),
                Peer.head(101, -1, "Upgrade: websocket"))),
        client -> {
          assertFails("withHeaderLimit", () -> get(client, "/"));
          assertFails("1xx", () -> get(client, "/"));
          assertFails("switched", () -> get(client, "/"));
        });
  }

  @Test
  void gzipThatOnlyTheCloseDelimitsIsWhole() throws IOException {
    String packed = Peer.gzip(TEXT);
    // A second member, with an extra field, a name, a comment and a header checksum.
    String second =
        packed.substring(0, 3)
            + "\036"
            + packed.substring(4, 10)
            + "\2\0abname\0comment\0ck"
            + packed.substring(10);
    run(
        peer -> {
          peer.send(Peer.head(200, -1, GZIP));
          for (char each : (packed + second).toCharArray()) {
            peer.send(String.valueOf(each));
            Async.sleep(Duration.ofMillis(3));
          }
          peer.connection.close();
        },
        client -> {
          Response response = get(client, "/");
          String text = null;
          while (text == null) { // A read that is cancelled loses nothing.
            try {
              text = Async.timeout(Duration.ofMillis(2), () -> response.text());
            } catch (TimeoutException again) {
              assertTrue(seconds() < 10);
            }
          }
          assertEquals(TEXT + TEXT, text);
        });
  }

  @Test
  void gzipIsInflatedOnlyIfTheCallerSetNoEncoding() throws IOException {
    String packed = Peer.gzip(TEXT);
    run(
        peer -> peer.reply(200, packed, GZIP, "Asked: " + peer.header("Accept-Encoding")),
        client -> {
          Response inflated = get(client, "/");
          assertEquals(Map.of("Asked", List.of("gzip")), new LinkedHashMap<>(inflated.headers()));
          assertEquals(TEXT, inflated.text());
          Response raw = client.handle(Request.get(URL).withHeader("Accept-Encoding", "br, gzip"));
          assertEquals("br, gzip", raw.header("Asked"));
          assertEquals("gzip", raw.header("Content-Encoding"));
          assertEquals(packed, new String(raw.bytes(), ISO_8859_1));
          assertEquals(
              "-", client.handle(Request.get(URL).withHeader("Range", "bytes=1-")).header("Asked"));
          assertEquals(1, accepted);
        });
  }

  @Test
  void limitOnABodyCountsInflatedBytes() {
    options = options.withBodyLimit(100_000);
    run(
        peer ->
            peer.reply(
                200, Peer.gzip("0".repeat(Integer.parseInt(peer.path().substring(1)))), GZIP),
        client -> {
          assertEquals(100_000, get(client, "/100000").bytes().length);
          assertFails("withBodyLimit", get(client, "/100001")::bytes);
        });
  }

  @ParameterizedTest
  @CsvSource({
    "HEAD,200,Content-Length: 5",
    "HEAD,200," + CHUNKED,
    "GET,304,Content-Length: 5",
    "GET,204,A: b"
  })
  void responseThatOnlyDescribesABodyIsEmptyAtOnce(String method, int status, String header) {
    run(
        peer ->
            peer.send(
                requests.size() == 1 ? Peer.head(status, -1, header) : Peer.head(200, 2) + "ok"),
        client -> {
          assertEquals("", client.handle(Request.of(method, URL)).text());
          assertEquals("ok", get(client, "/").text());
          assertEquals(1, accepted);
          assertEquals(0, seconds());
        });
  }

  @Test
  void bodyMayBeSlowButNotSilent() {
    run(
        peer -> {
          peer.send(Peer.head(200, 4));
          for (int i = 0; i < 3; i++) {
            Async.sleep(Duration.ofSeconds(50));
            peer.send("x");
          }
        },
        client -> {
          assertFails("withStallTimeout", get(client, "/")::text);
          assertEquals(210, seconds());
        });
  }

  @Test
  void closingAResponseEndsItsRead() {
    run(
        peer -> peer.send(Peer.head(200, 4)),
        client -> {
          Response response = get(client, "/");
          Task<IOException> read = Async.spawn(() -> assertFails("closed", response::text));
          settle();
          response.close();
          read.await();
          settle();
          assertEquals(0, open);
        });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/path",
        "ftp://server/",
        "http:///a",
        "http://me:pw@server/",
        "http://server:70000/"
      })
  void urlThatNamesNoServerIsRefused(String url) {
    run(
        peer -> {},
        client ->
            assertThrows(IllegalArgumentException.class, () -> client.handle(Request.get(url))));
  }
}
