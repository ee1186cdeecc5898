package io.dueloop.http.internal.message;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.dueloop.internal.util.Log;
import io.dueloop.internal.util.Require;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a request asks for. Its text is always a well-formed URI in ASCII: characters that browsers
 * and people leave unescaped are percent-encoded. Most requests need only the path, so the {@link
 * URI} is made when somebody asks.
 */
public final class Target {
  /** The printable ASCII that {@link URI} takes nowhere in a path or a query. */
  private static final BitSet UNSAFE =
      " \"<>\\^`{|}[]#".chars().collect(BitSet::new, BitSet::set, BitSet::or);

  /** Never empty. */
  public final String rawPath;

  public final @Nullable String rawQuery;

  /** The scheme and authority, or "". */
  private final String prefix;

  private volatile @Nullable Map<String, List<String>> query;

  private Target(String prefix, String pathAndQuery) {
    int mark = pathAndQuery.indexOf('?');
    String path = mark < 0 ? pathAndQuery : pathAndQuery.substring(0, mark);
    this.prefix = prefix;
    rawPath = path.isEmpty() ? "/" : path;
    rawQuery = mark < 0 ? null : pathAndQuery.substring(mark + 1);
  }

  /**
   * From a URL or a path as a user has typed it. The fragment is dropped.
   *
   * @throws IllegalArgumentException if it is malformed
   */
  public static Target ofUrl(String url) {
    int fragment = Require.given(url, "url").indexOf('#');
    checkOneLine(url);
    String text = (fragment < 0 ? url : url.substring(0, fragment)).strip();
    int start = pathStart(text);
    Target target = new Target(text.substring(0, start), escape(text.substring(start), UTF_8));
    target.uri();
    return target;
  }

  /**
   * From a request's first line, in which each character stands for a byte.
   *
   * @throws IllegalArgumentException if it is malformed
   */
  public static Target ofRequestLine(String text) {
    checkOneLine(text);
    int start = pathStart(text);
    Target target = new Target(text.substring(0, start), escape(text.substring(start), ISO_8859_1));
    if (start > 0) {
      target.uri();
    }
    return target;
  }

  private static void checkOneLine(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) < ' ' || text.charAt(i) == 0x7f) {
        throw new IllegalArgumentException(
            "The URL has a line break or another control character at index "
                + i
                + ". Percent-encode it.");
      }
    }
  }

  private static int pathStart(String text) {
    if (text.startsWith("/") || text.equals("*")) {
      return 0;
    }
    int at = text.indexOf("://");
    if (at <= 0) {
      throw new IllegalArgumentException(
          Log.quote(text) + " is no URL. Begin it with http://, https:// or /.");
    }
    for (at += 3; at < text.length() && text.charAt(at) != '/' && text.charAt(at) != '?'; at++) {}
    return at;
  }

  private static String escape(String text, Charset charset) {
    StringBuilder escaped = null;
    for (int at = 0, next; at < text.length(); at = next) {
      int c = text.codePointAt(at);
      next = at + Character.charCount(c);
      if (c == '%'
          && !(at + 2 < text.length()
              && HexFormat.isHexDigit(text.charAt(at + 1))
              && HexFormat.isHexDigit(text.charAt(at + 2)))) {
        throw new IllegalArgumentException(
            "The URL has a % with no two hexadecimal digits after it. Write a percent sign as %25.");
      }
      if (c > 0x7e || UNSAFE.get(c)) {
        escaped = escaped != null ? escaped : new StringBuilder().append(text, 0, at);
        escaped.append(
            HexFormat.of()
                .withPrefix("%")
                .withUpperCase()
                .formatHex(text.substring(at, next).getBytes(charset)));
      } else if (escaped != null) {
        escaped.append((char) c);
      }
    }
    return escaped == null ? text : escaped.toString();
  }

  /** Whether it has a scheme and a host. */
  public boolean isAbsolute() {
    return !prefix.isEmpty();
  }

  /** The path and the query, as they go into a request's first line. */
  public String pathAndQuery() {
    return rawQuery == null ? rawPath : rawPath + "?" + rawQuery;
  }

  public URI uri() {
    // Without the dot segment, the start of a path such as //a/b would pass for a host.
    String start = prefix.isEmpty() && rawPath.startsWith("//") ? "/." : prefix;
    return URI.create(start + pathAndQuery());
  }

  Map<String, List<String>> query() {
    Map<String, List<String>> fields = query;
    if (fields == null) {
      fields = rawQuery == null ? Map.of() : decodeFields(rawQuery);
      query = fields;
    }
    return fields;
  }

  /** In a path, unlike in a query, a plus is a plus. */
  public static String decodePath(String raw) {
    return raw.indexOf('%') < 0 ? raw : URLDecoder.decode(raw.replace("+", "%2B"), UTF_8);
  }

  static Map<String, List<String>> decodeFields(String text) {
    Map<String, List<String>> fields = new LinkedHashMap<>();
    for (String field : text.split("&", -1)) {
      if (!field.isEmpty()) {
        String[] parts = field.split("=", 2);
        fields
            .computeIfAbsent(URLDecoder.decode(parts[0], UTF_8), name -> new ArrayList<>())
            .add(parts.length == 1 ? "" : URLDecoder.decode(parts[1], UTF_8));
      }
    }
    return Collections.unmodifiableMap(fields);
  }
}
