package io.dueloop.http.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.dueloop.http.AsyncHttpClient;
import io.dueloop.http.Request;
import io.dueloop.http.Response;
import io.dueloop.net.Net;
import io.dueloop.net.Server;
import io.dueloop.task.Async;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Sends the same generated responses, split at random bytes, to our client and to the JDK's. Both
 * must give the same status, header and body, or both fail, except as {@link Flaw} lists.
 */
class ClientDifferentialTest extends ClientFixture {
  private static final String FAILS = "fails";

  /** What is wrong with a response. One with a reason must fail here, whatever the JDK does. */
  private enum Flaw {
    NONE(null),
    CUT(null),
    NO_STATUS_LINE(null),
    STATUS_IS_NO_NUMBER(null),
    LENGTH_IS_NO_NUMBER(null),
    CHUNK_SIZE_IS_NO_NUMBER(null),
    SPACE_IN_NAME(null),
    NUL_IN_VALUE(null),
    CUT_IN_HEADERS("RFC 9112, 8: a response whose headers were cut is incomplete"),
    STATUS_OF_FOUR_DIGITS("RFC 9112, 4: a status has three digits"),
    SIGNED_LENGTH("RFC 9110, 8.6: a length is only digits"),
    TWO_LENGTHS("RFC 9112, 6.3: lengths that differ are an unrecoverable error"),
    LENGTH_AND_CHUNKS("RFC 9112, 6.3: it ought to be handled as an error"),
    UNKNOWN_CODING("RFC 9112, 6.1: the bytes are not the content until that coding is undone"),
    CHUNK_TOO_LONG("RFC 9112, 7.1: CRLF follows a chunk's data"),
    BARE_LF_IN_CHUNKS("RFC 9112, 7.1: a chunk's lines end in CRLF"),
    BARE_LF_IN_HEADERS(
        "RFC 9112, 2.2: a recipient may take a bare LF for a line's end, and need not");

    final @Nullable String reason;

    Flaw(@Nullable String reason) {
      this.reason = reason;
    }
  }

  /** {@code meant} is the outcome that its sender meant, had it no flaw. */
  private record Sample(String method, String bytes, Flaw flaw, String meant, boolean hasTrailer) {}

  private static String outcome(int status, List<String> values, byte[] body) {
    return status + " " + values + " " + new String(body, ISO_8859_1);
  }

  @SafeVarargs
  private static <T> T oneOf(Random random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private static Sample generate(Random random) {
    Flaw flaw = random.nextBoolean() ? Flaw.NONE : oneOf(random, Flaw.values());
    boolean sound = flaw == Flaw.NONE;
    String method = sound ? oneOf(random, "GET", "GET", "POST", "HEAD") : "POST";
    int status = sound ? oneOf(random, 200, 200, 201, 204, 304, 404, 500, 599) : 200;
    boolean empty = method.equals("HEAD") || status == 204 || status == 304;
    byte[] content = new byte[oneOf(random, sound ? 0 : 1, 1, 20, 1000, 5000)];
    random.nextBytes(content);
    String body = new String(content, ISO_8859_1);

    StringBuilder head = new StringBuilder();
    head.append(
        switch (flaw) {
          case NO_STATUS_LINE -> oneOf(random, "hello", "ICY 200 OK", "HTTP/1.1");
          case STATUS_IS_NO_NUMBER -> "HTTP/1.1 " + oneOf(random, "2x0", "-20", "099") + " OK";
          case STATUS_OF_FOUR_DIGITS -> "HTTP/1.1 2000 OK";
          default -> "HTTP/1.1 " + status + oneOf(random, " OK", " ", " Two Words");
        });
    head.append("\r\nConnection: close").append(flaw == Flaw.BARE_LF_IN_HEADERS ? "\n" : "\r\n");
    List<String> values = new ArrayList<>();
    for (int i = random.nextInt(4); i > 0; i--) {
      String value = oneOf(random, "a", "a, b", "x:y", "\"q\"", "caf\u00e9", "v".repeat(2000));
      values.add(value);
      head.append(oneOf(random, "Seen:", "seen: ", "SEEN: \t")).append(value);
      head.append(oneOf(random, "\r\n", " \r\n"));
    }
    head.append(flaw == Flaw.SPACE_IN_NAME ? "Two Words: a\r\n" : "");
    head.append(flaw == Flaw.NUL_IN_VALUE ? "Other: a\0b\r\n" : "");

    String length = "Content-Length: " + content.length + "\r\n";
    String chunked =
        oneOf(random, "Transfer-Encoding: chunked\r\n", "transfer-encoding: Chunked\r\n");
    boolean hasTrailer = sound && random.nextInt(8) == 0;
    String chunks = chunks(random, body) + (hasTrailer ? "Sum: 1\r\n\r\n" : "\r\n");
    String rest =
        switch (flaw) {
          case LENGTH_IS_NO_NUMBER ->
              "Content-Length: " + oneOf(random, "x", "0x1", "9".repeat(20)) + "\r\n\r\n" + body;
          case SIGNED_LENGTH ->
              "Content-Length: " + oneOf(random, "+", "-") + content.length + "\r\n\r\n" + body;
          case TWO_LENGTHS -> length + "Content-Length: 0\r\n\r\n" + body;
          case LENGTH_AND_CHUNKS -> length + chunked + "\r\n" + chunks;
          case UNKNOWN_CODING ->
              "Transfer-Encoding: "
                  + oneOf(random, "gzip", "gzip, chunked", "chunked, gzip")
                  + "\r\n\r\n"
                  + chunks;
          case CHUNK_SIZE_IS_NO_NUMBER ->
              chunked + "\r\n" + oneOf(random, "z", "-1", "g1") + "\r\na\r\n0\r\n\r\n";
          case CHUNK_TOO_LONG -> chunked + "\r\n1\r\nabc\r\n0\r\n\r\n";
          case BARE_LF_IN_CHUNKS -> chunked + "\r\n1\na\r\n0\r\n\r\n";
          default ->
              switch (status == 204 ? 2 : random.nextInt(flaw == Flaw.CUT ? 2 : 3)) {
                case 0 -> length + "\r\n" + (empty ? "" : body);
                case 1 -> chunked + "\r\n" + (empty ? "" : chunks);
                default -> "\r\n" + (empty ? "" : body);
              };
        };
    String bytes = head + rest;
    int bodyStart = bytes.indexOf("\r\n\r\n") + 4;
    if (flaw == Flaw.CUT) {
      bytes = bytes.substring(0, random.nextInt(bodyStart, bytes.length()));
    } else if (flaw == Flaw.CUT_IN_HEADERS) {
      bytes = bytes.substring(0, random.nextInt(1, bodyStart));
    }
    String meant = outcome(status, values, empty ? new byte[0] : content);
    return new Sample(method, bytes, flaw, meant, hasTrailer);
  }

  private static String chunks(Random random, String body) {
    StringBuilder chunks = new StringBuilder();
    for (int at = 0, size; at < body.length(); at += size) {
      size = 1 + random.nextInt(body.length() - at);
      chunks.append(String.format(Locale.ROOT, oneOf(random, "%x", "%X", "%04x", "%x;a=b"), size));
      chunks.append("\r\n").append(body, at, at + size).append("\r\n");
    }
    return chunks + "0\r\n";
  }

  /** The path is the seed, so both clients get the same bytes in the same pieces. */
  private static void answer(Peer peer) throws IOException {
    Random random = random(Integer.parseInt(peer.path().substring(1)));
    String bytes = generate(random).bytes();
    for (int at = 0, size; at < bytes.length(); at += size) {
      size = Math.min(bytes.length() - at, 1 + random.nextInt(oneOf(random, 3, 40, 4000)));
      peer.send(bytes.substring(at, at + size));
      peer.connection.flush();
      Async.yieldNow();
    }
    peer.connection.close();
  }

  /** The first draws of close seeds are alike, so the seed is spread. */
  private static Random random(int seed) {
    return new Random(seed * 0x9e3779b97f4a7c15L);
  }

  private static String ours(AsyncHttpClient client, String method, String url) {
    try (Response response = client.handle(Request.of(method, url))) {
      return outcome(response.status(), response.headers("Seen"), response.bytes());
    } catch (IOException e) {
      return FAILS;
    }
  }

  private static String theirs(HttpClient client, String method, String url)
      throws InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url))
            .method(method, HttpRequest.BodyPublishers.noBody())
            .build();
    try {
      var response = client.send(request, BodyHandlers.ofByteArray());
      return outcome(response.statusCode(), response.headers().allValues("Seen"), response.body());
    } catch (IOException | IllegalArgumentException e) {
      return FAILS;
    }
  }

  @Test
  @Tag("slow")
  void agreesWithTheJdksClient() throws Exception {
    HttpClient jdk =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    Map<String, Integer> differences = new TreeMap<>();
    Async.run(
        () -> {
          try (Server server =
                  Net.listen(
                      new InetSocketAddress("127.0.0.1", 0),
                      serving(ClientDifferentialTest::answer));
              AsyncHttpClient client = AsyncHttpClient.create()) {
            for (int seed = 0; seed < 1000; seed++) {
              Sample sample = generate(random(seed));
              String url =
                  "http://127.0.0.1:"
                      + ((InetSocketAddress) server.address()).getPort()
                      + "/"
                      + seed;
              String ours = ours(client, sample.method(), url);
              if (!ours.equals(sample.flaw() == Flaw.NONE ? sample.meant() : FAILS)) {
                differences.putIfAbsent("We are wrong on " + sample.flaw(), seed);
              }
              String theirs = Async.toThread(() -> theirs(jdk, sample.method(), url));
              // The JDK refuses the trailers that RFC 9112, 7.1.2 allows.
              boolean listed =
                  sample.flaw().reason != null || (sample.hasTrailer() && theirs.equals(FAILS));
              if (!listed && !ours.equals(theirs)) {
                differences.putIfAbsent("The JDK differs on " + sample.flaw(), seed);
              }
            }
          }
        });
    assertEquals(Map.of(), differences, "each with its first seed");
  }
}
