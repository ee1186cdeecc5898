package io.dueloop.http.internal.client;

import io.dueloop.http.internal.message.Body;
import io.dueloop.http.internal.message.Headers;
import io.dueloop.http.internal.message.RequestMessage;
import io.dueloop.http.internal.message.ResponseMessage;
import io.dueloop.http.internal.message.Target;
import java.net.ProtocolException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Works out the request that a redirect asks for (RFC 9110, section 15.4). */
final class Redirects {
  private static final Pattern SCHEME = Pattern.compile("[A-Za-z][A-Za-z0-9+.-]*:");
  private static final Pattern HTTP = Pattern.compile("(?i)https?://");

  private static final List<String> OF_THE_ORIGIN =
      List.of("Authorization", "Proxy-Authorization", "Cookie", "Host");

  private static final List<String> OF_THE_BODY =
      List.of(
          "Content-Type",
          "Content-Length",
          "Content-Encoding",
          "Content-Language",
          "Content-Location",
          "Content-Digest",
          "Expect");

  private Redirects() {}

  /**
   * The next request, or null if the response is the caller's: it is no redirect, it leads from
   * HTTPS to HTTP, or it needs a body that cannot be sent again.
   *
   * @throws ProtocolException if its location is no URL of HTTP
   */
  static @Nullable RequestMessage follow(
      RequestMessage request, Origin from, ResponseMessage response) throws ProtocolException {
    int status = response.status();
    boolean redirects = (status >= 301 && status <= 303) || status == 307 || status == 308;
    String location = redirects ? response.header("Location") : null;
    if (location == null) {
      return null;
    }
    Target target;
    Origin to;
    try {
      target = resolve(from, request.target, location);
      to = Origin.of(target);
    } catch (IllegalArgumentException e) {
      throw new ProtocolException(
          from + " redirects to a location that cannot be followed. " + e.getMessage());
    }
    String method = request.method();
    boolean dropsBody = status == 303 || (status < 303 && method.equals("POST"));
    if ((from.secure() && !to.secure()) || (!dropsBody && !Client.canResend(request.content))) {
      return null;
    }
    Headers fields = to.equals(from) ? request.fields : without(request.fields, OF_THE_ORIGIN);
    return dropsBody
        ? new RequestMessage(
            method.equals("HEAD") ? method : "GET",
            target,
            without(fields, OF_THE_BODY),
            Body.NONE,
            null)
        : new RequestMessage(method, target, fields, request.content, null);
  }

  private static Headers without(Headers fields, List<String> names) {
    Headers kept = fields;
    for (String name : names) {
      kept = kept.without(name);
    }
    return kept;
  }

  /**
   * By RFC 3986, section 5.2. {@code URI.resolve} follows an older RFC, which differs for a
   * location that is only a query, and refuses characters that servers leave unescaped.
   */
  private static Target resolve(Origin origin, Target base, String location) {
    int fragment = location.indexOf('#');
    String reference = fragment < 0 ? location : location.substring(0, fragment);
    String url;
    if (SCHEME.matcher(reference).lookingAt()) {
      if (!HTTP.matcher(reference).lookingAt()) {
        throw new IllegalArgumentException("It does not begin with http:// or https://.");
      }
      url = reference;
    } else if (reference.startsWith("//")) {
      url = (origin.secure() ? "https:" : "http:") + reference;
    } else if (reference.startsWith("/")) {
      url = origin + reference;
    } else if (reference.isEmpty() || reference.startsWith("?")) {
      url = origin + (reference.isEmpty() ? base.pathAndQuery() : base.rawPath + reference);
    } else {
      url = origin + base.rawPath.substring(0, base.rawPath.lastIndexOf('/') + 1) + reference;
    }
    Target whole = Target.ofRequestLine(url); // As there, each character stands for a byte.
    return Target.ofUrl(
        Origin.of(whole)
            + withoutDotSegments(whole.rawPath)
            + (whole.rawQuery == null ? "" : "?" + whole.rawQuery));
  }

  private static String withoutDotSegments(String path) {
    Deque<String> kept = new ArrayDeque<>();
    for (String segment : path.substring(1).split("/", -1)) {
      if (segment.equals("..")) {
        kept.pollLast();
      } else if (!segment.equals(".")) {
        kept.addLast(segment);
      }
    }
    if (path.endsWith("/.") || path.endsWith("/..")) {
      kept.addLast("");
    }
    return "/" + String.join("/", kept);
  }
}
