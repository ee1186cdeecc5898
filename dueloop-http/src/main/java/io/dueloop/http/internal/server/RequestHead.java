package io.dueloop.http.internal.server;

import io.dueloop.http.HttpException;
import io.dueloop.http.internal.message.Headers;
import io.dueloop.http.internal.message.Target;
import io.netty.handler.codec.http.HttpRequest;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/** A request's first line and headers, checked against the rules of RFC 9112 for a server. */
final class RequestHead {
  final String method;
  final Target target;
  final Headers headers;
  final boolean isHttp10;
  final boolean hasBody;

  /** The body's length, or -1 if it comes in chunks. */
  final long length;

  final boolean expectsContinue;

  /** {@code hasBody} is the decoder's view, which must agree with the headers. */
  RequestHead(HttpRequest decoded, boolean hasBody) throws HttpException {
    Headers sent = Headers.of(decoded);
    this.hasBody = hasBody;
    method = decoded.method().name();
    isHttp10 = decoded.protocolVersion().minorVersion() == 0;
    target = targetOf(decoded.uri());
    checkHost(only(sent, "Host"));
    headers = target.isAbsolute() ? sent.with("Host", hostOf(target.uri())) : sent;
    length = lengthOf(sent);
    String expected = isHttp10 ? null : sent.first("Expect");
    expectsContinue = expected != null;
    if (expected != null && !expected.equalsIgnoreCase("100-continue")) {
      throw new HttpException(417, "The only expectation that is known here is 100-continue.");
    }
  }

  boolean wantsKeepAlive() {
    return !headers.hasToken("Connection", "close")
        && (!isHttp10 || headers.hasToken("Connection", "keep-alive"));
  }

  boolean isGzip() {
    String coding = headers.first("Content-Encoding");
    return ("gzip".equalsIgnoreCase(coding) || "x-gzip".equalsIgnoreCase(coding))
        && headers.count("Content-Encoding") == 1;
  }

  private Target targetOf(String text) throws HttpException {
    if (text.equals("*") && !method.equals("OPTIONS")) {
      throw new HttpException(400, "Only OPTIONS may ask for *.");
    }
    if (text.indexOf('#') >= 0) {
      // A proxy in front would take the path to end there.
      throw new HttpException(400, "The request's URL has a fragment.");
    }
    try {
      return Target.ofRequestLine(text);
    } catch (IllegalArgumentException malformed) {
      throw new HttpException(400, "The request's URL is malformed.");
    }
  }

  private String hostOf(URI url) throws HttpException {
    String host = url.getRawAuthority();
    if (host == null || !String.valueOf(url.getScheme()).matches("(?i)https?")) {
      throw new HttpException(400, "The request's URL must be a path, or of http or https.");
    }
    checkHost(host);
    return host;
  }

  private void checkHost(@Nullable String host) throws HttpException {
    if (host == null) {
      if (!isHttp10) {
        throw new HttpException(400, "The request has no Host.");
      }
      return;
    }
    if (!isHostAndPort(host)) {
      throw new HttpException(400, "The request's host is malformed.");
    }
  }

  private static boolean isHostAndPort(String text) {
    int end = text.length();
    while (end > 0 && text.charAt(end - 1) >= '0' && text.charAt(end - 1) <= '9') {
      end--;
    }
    end = end > 0 && text.charAt(end - 1) == ':' ? end - 1 : text.length();
    int bracket = end > 2 && text.charAt(0) == '[' && text.charAt(end - 1) == ']' ? 1 : 0;
    for (int i = bracket; i < end - bracket; i++) {
      char c = text.charAt(i);
      boolean plain =
          (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '.' || (c >= 'A' && c <= 'Z');
      if (!plain && (bracket == 1 ? "-_~%:" : "-_~%").indexOf(c) < 0) {
        return false;
      }
    }
    return true;
  }

  private long lengthOf(Headers sent) throws HttpException {
    String coding = only(sent, "Transfer-Encoding");
    String declared = sent.first("Content-Length");
    if (coding != null) {
      if (!coding.equalsIgnoreCase("chunked") || declared != null || isHttp10 || !hasBody) {
        throw new HttpException(
            400, "Transfer-Encoding must be chunked alone, in HTTP/1.1, with no Content-Length.");
      }
      return -1;
    }
    // The decoder has checked the number. It gives 8 bytes to the handshake of an early WebSocket.
    long count = declared == null ? 0 : Long.parseLong(declared);
    if (hasBody != (count > 0)) {
      throw new HttpException(400, "The length of the request's body is unclear.");
    }
    return count;
  }

  private static @Nullable String only(Headers sent, String name) throws HttpException {
    if (sent.count(name) > 1) {
      throw new HttpException(400, "The request has more than one " + name + ".");
    }
    return sent.first(name);
  }
}
