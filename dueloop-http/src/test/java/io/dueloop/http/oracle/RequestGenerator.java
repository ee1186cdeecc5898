package io.dueloop.http.oracle;

import java.util.Locale;
import java.util.Random;

/**
 * Makes well-formed requests, as text in which each character stands for a byte. None has {@code
 * Expect}, since Jetty closes if the body comes before its 100, so timing would decide the outcome.
 */
final class RequestGenerator {
  private final Random random;

  RequestGenerator(Random random) {
    this.random = random;
  }

  /** Up to {@code most} requests in a row, none of which ends the connection. */
  String pipeline(int most) {
    StringBuilder text = new StringBuilder();
    for (int left = random.nextInt(most + 1); left > 0; left--) {
      text.append(request());
    }
    return text.toString();
  }

  String request() {
    String method = oneOf("GET", "GET", "HEAD", "POST", "POST", "PUT", "DELETE", "PATCH", "REPORT");
    boolean old = random.nextInt(10) == 0;
    StringBuilder text = new StringBuilder(method + " " + target());
    text.append(old ? " HTTP/1.0\r\n" + field("Connection", "keep-alive") : " HTTP/1.1\r\n");
    text.append(field("Host", "h"));
    for (int left = random.nextInt(4); left > 0; left--) {
      text.append(field(oneOf("X-A", "X-B", "X-!#$%&'*+.^_`|~"), value()));
    }
    int framing = random.nextInt(old ? 2 : 3);
    if (framing == 0) {
      return text + "\r\n";
    }
    if (framing == 1) {
      String body = data();
      return text + field("Content-Length", oneOf("", "", "00") + body.length()) + "\r\n" + body;
    }
    return text + field("Transfer-Encoding", anyCase("chunked")) + "\r\n" + chunks();
  }

  /** The text with one byte changed, added or dropped. */
  String damage(String text) {
    int at = random.nextInt(text.length());
    String put =
        oneOf("", "\r", "\n", " ", "\t", ":", ";", ",", "\0", "\13", "0", "f", "-", "\377");
    return text.substring(0, at) + put + text.substring(at + random.nextInt(2));
  }

  private String target() {
    StringBuilder target = new StringBuilder(oneOf("", "", "", "http://h"));
    for (int left = 1 + random.nextInt(3); left > 0; left--) {
      target.append(oneOf("/a", "/b.txt", "/a+b", "/%20", "/%C3%A9", "/~x", "/a:b@c", "/(1),$!*"));
    }
    return target + oneOf("", "", "/", "?", "?q=1", "?q=a+b&q=%26", "?q", "?x=/?&q=%C3%A9");
  }

  private String field(String name, String value) {
    return anyCase(name) + ":" + oneOf(" ", " ", "", "\t ") + value + oneOf("", "", " \t") + "\r\n";
  }

  private String value() {
    return oneOf("", "1", "a, b", "a \t b", "\"x\\\"\"", "caf\351", "a:b", "v".repeat(1500));
  }

  private String chunks() {
    StringBuilder text = new StringBuilder();
    for (int left = random.nextInt(4); left > 0; left--) {
      String data = "c" + data();
      text.append(oneOf("", "", "000") + anyCase(Integer.toHexString(data.length())));
      text.append(extension() + "\r\n" + data + "\r\n");
    }
    text.append(oneOf("0", "0", "000") + extension() + "\r\n");
    return text + oneOf("", "", field("X-A", "trailer"), "T: 1\r\nU: 2\r\n") + "\r\n";
  }

  private String extension() {
    return oneOf("", "", "", ";a", ";a=b", ";a=b;c=d", ";a=\"x; \\\"y\"");
  }

  /** Some of it looks like framing, or like a request. */
  private String data() {
    return oneOf("", "x", "\r\n", "0\r\n\r\n", "\0\377", "GET /hidden HTTP/1.1\r\nHost: h\r\n\r\n")
        .repeat(random.nextInt(20) == 0 ? 2_000 : 1 + random.nextInt(3));
  }

  private String anyCase(String text) {
    return oneOf(text, text, text.toLowerCase(Locale.ROOT), text.toUpperCase(Locale.ROOT));
  }

  private String oneOf(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
