package io.dueloop.http.oracle;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A request that is malformed or unusual. Our server must treat it as Jetty does, unless {@code
 * ours} gives its own statuses for it and for one more request, and {@code reason} says why.
 */
record OddRequest(String text, @Nullable List<Integer> ours, String reason) {
  private static final String POST = "POST /odd HTTP/1.1\r\nHost: h\r\n";
  private static final String CHUNKED = POST + "Transfer-Encoding: chunked\r\n\r\n";
  private static final String CHUNKS = "1\r\nx\r\n0\r\n\r\n";

  private static final String CLOSES =
      "RFC 9112 2.2: after a malformed request a server should close";
  private static final String VALID_PATH =
      "RFC 3986 3.3: the path is valid, and the handler's to judge";
  private static final String UNESCAPED =
      "Against RFC 3986, browsers leave these unescaped, so we escape them";
  private static final String NO_VERSION =
      "RFC 9112 2.3 and 3: this is no version, so the line is invalid";

  static final List<OddRequest> ALL =
      List.of(
          line("\r\nGET / HTTP/1.1"),
          line("OPTIONS * HTTP/1.1"),
          line("GET * HTTP/1.1").refused(400, CLOSES),
          line("get / HTTP/1.1"),
          line("G(T / HTTP/1.1"),
          line("\0GET / HTTP/1.1"),
          line(" GET / HTTP/1.1"),
          line("GET  /  HTTP/1.1"),
          line("GET\t/\tHTTP/1.1").served("RFC 9112 3: a tab may count as a space"),
          line("GET / HTTP/1.1 "),
          line("GET /a b HTTP/1.1"),
          line("GET a HTTP/1.1"),
          line("GET ?q=1 HTTP/1.1").refused(400, CLOSES),
          line("GET /%zz HTTP/1.1"),
          line("GET /% HTTP/1.1"),
          line("GET /%00 HTTP/1.1").served(VALID_PATH),
          line("GET /%ff HTTP/1.1").served(VALID_PATH),
          line("GET /a\0 HTTP/1.1"),
          line("GET /a\rb HTTP/1.1"),
          line("GET /a\177 HTTP/1.1"),
          line("GET /a#b HTTP/1.1").refused(400, CLOSES),
          line("GET /a|b HTTP/1.1").served(UNESCAPED),
          line("GET /a%2Fb HTTP/1.1").served(VALID_PATH),
          line("GET //a HTTP/1.1").served(VALID_PATH),
          line("GET /../a HTTP/1.1").served(VALID_PATH),
          line("GET /?q={|} HTTP/1.1").served(UNESCAPED),
          line("GET http://h HTTP/1.1"),
          line("GET http://other/ HTTP/1.1")
              .served("RFC 9112 3.2.2: the target's host replaces Host"),
          line("GET http:/// HTTP/1.1").refused(400, CLOSES),
          line("GET /" + "a".repeat(40_000) + " HTTP/1.1"),
          line("GET / HTTP/1.0"),
          line("GET / HTTP/1.2"),
          line("GET / HTTP/2.0").refused(505, "RFC 9110 15.6.6: we have no upgrade to offer"),
          line("GET / HTTP/1.10").refused(400, NO_VERSION),
          line("GET / HTTP/01.1").refused(400, NO_VERSION),
          line("GET / http/1.1").refused(400, NO_VERSION),
          line("GET / RTSP/1.1").refused(400, NO_VERSION),
          line("GET /").refused(400, NO_VERSION),
          whole("GET / HTTP/1.0\r\n\r\n"),
          whole("GET / HTTP/1.1\r\n\r\n"),
          whole("GET / HTTP/1.1\nHost: h\n\n")
              .refused(400, "RFC 9112 2.2: a bare LF need not end a line"),
          whole("GET / HTTP/1.1\r\n Host: h\r\n\r\n"),
          whole("GET / HTTP/1.1\r\n X-A: 1\r\nHost: h\r\n\r\n"),
          whole("GET / HTTP/1.1\r\nHost: a b\r\n\r\n"),
          whole("GET / HTTP/1.1\r\nHost: a/b\r\n\r\n"),
          whole("GET / HTTP/1.1\r\nHost: h:x\r\n\r\n"),
          whole("GET / HTTP/1.1\r\nHost: [::1]:80\r\n\r\n"),
          whole("GET / HTTP/1.1\r\nHost: h:1:2\r\n\r\n"),
          whole("GET / HTTP/1.1\r\nHost: [::1\r\n\r\n"),
          field("Host: other"),
          field("Connection: close"),
          field("Connection: x, CLOSE"),
          field("Connection: keep-alive\r\nConnection: close"),
          field("Connection: closed"),
          field("Connection: upgrade\r\nUpgrade: other"),
          field("Expect: other"),
          field("X-A : 1"),
          field("X A: 1"),
          field(": 1"),
          field("X-A"),
          field("X-\351: 1"),
          field("X-A: 1\r\n 2"),
          field("X-A: 1\r2"),
          field("X-A: 1\0002"),
          field("X-A: 1\0"),
          field("X-A: \0131"),
          field("X-A: 1\1772"),
          field("X-A: " + "a".repeat(40_000)),
          field("X-A: 1\r\n".repeat(6_000) + "X-B: 1"),
          field("Sec-WebSocket-Key1: 1\r\nSec-WebSocket-Key2: 2"),
          whole(
                  "GET / HTTP/1.1\r\nHost: h\r\nSec-WebSocket-Key1: 1\r\nSec-WebSocket-Key2: 2\r\n\r\n")
              .refused(400, "Netty gives this draft's handshake a body, against RFC 9112 6.3"),
          length("1\r\nExpect: 100-Continue\r\nConnection: close"),
          length(""),
          length("+1"),
          length("-1"),
          length("0x1"),
          length("1 1"),
          length("1\13"),
          length("1, 1"),
          length("1\r\nContent-Length: 1"),
          length("1\r\nContent-Length: 2"),
          length("18446744073709551617"),
          length("5000"),
          whole("POST / HTTP/1.0\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nxx"),
          coding(""),
          coding("identity"),
          coding("xchunked"),
          coding("\"chunked\""),
          coding("\13chunked"),
          coding("chunked, gzip"),
          coding("gzip, chunked")
              .refused(400, "RFC 9112 6.1: a coding that we do not undo is refused"),
          coding("chunked, chunked"),
          coding("chunked\r\nTransfer-Encoding: identity"),
          coding("chunked\r\nContent-Length: 11"),
          whole(POST + "Content-Length: 11\r\nTransfer-Encoding: chunked\r\n\r\n" + CHUNKS),
          whole(
                  "POST / HTTP/1.0\r\nConnection: keep-alive\r\nTransfer-Encoding: chunked\r\n\r\n"
                      + CHUNKS)
              .refused(400, "RFC 9112 6.1: in HTTP/1.0 this framing is faulty"),
          size(""),
          size("g"),
          size("+1"),
          size("-1"),
          size("0x1"),
          size(" 1"),
          size("1 "),
          size("1 2"),
          size("1\0"),
          size("1 ;a"),
          size("1;")
              .served("RFC 9112 7.1.1: extensions are ignored, and an empty one moves no bound"),
          size("1;a\nb"),
          size("1;a\rb"),
          size("1;a=\"\r\n\""),
          size("100000001"),
          size("10000000000000001"),
          size("1;a=" + "b".repeat(40_000)),
          chunks("1\nx\r\n0\r\n\r\n"),
          chunks("1\r\nx\n0\r\n\r\n"),
          chunks("1\r\nxy\r\n0\r\n\r\n"),
          chunks("1\r\nx0\r\n\r\n"),
          chunks("1\r\nx\r\n\r\n0\r\n\r\n"),
          chunks("1\r\nx\r\n"),
          chunks("0\r\n"),
          chunks("0\r\n\n"),
          chunks("0\r\nno colon\r\n\r\n"),
          chunks("0\r\nContent-Length: 5\r\n\r\n"),
          chunks("0\r\nT: " + "a".repeat(40_000) + "\r\n\r\n"));

  private static OddRequest whole(String text) {
    return new OddRequest(text, null, "as Jetty");
  }

  private static OddRequest line(String first) {
    return whole(first + "\r\nHost: h\r\n\r\n");
  }

  private static OddRequest field(String lines) {
    return whole(POST + lines + "\r\n\r\n");
  }

  private static OddRequest length(String value) {
    return whole(POST + "Content-Length: " + value + "\r\n\r\nx");
  }

  private static OddRequest coding(String value) {
    return whole(POST + "Transfer-Encoding: " + value + "\r\n\r\n" + CHUNKS);
  }

  private static OddRequest size(String line) {
    return chunks(line + "\r\nx\r\n0\r\n\r\n");
  }

  private static OddRequest chunks(String body) {
    return whole(CHUNKED + body);
  }

  /** We serve it, and go on to the next request. */
  private OddRequest served(String why) {
    return new OddRequest(text, List.of(200, 200), why);
  }

  /** We answer with this status, and close. */
  private OddRequest refused(int status, String why) {
    return new OddRequest(text, List.of(status), why);
  }
}
