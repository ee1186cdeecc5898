package io.dueloop.http.internal.message;

import io.dueloop.internal.util.Log;
import io.dueloop.internal.util.Require;
import io.netty.handler.codec.http.HttpMessage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A message's header lines, in order. It is immutable, and holds nothing that could end a line. */
public final class Headers {
  public static final Headers NONE = new Headers(new String[0]);

  /** Each name, followed by its value. */
  private final String[] fields;

  private Headers(String[] fields) {
    this.fields = fields;
  }

  /** The headers of a message that the codec has read and checked. */
  public static Headers of(HttpMessage message) {
    String[] fields = new String[2 * message.headers().size()];
    int at = 0;
    for (var lines = message.headers().iteratorCharSequence(); lines.hasNext(); ) {
      Map.Entry<CharSequence, CharSequence> line = lines.next();
      fields[at++] = line.getKey().toString();
      fields[at++] = line.getValue().toString();
    }
    return new Headers(fields);
  }

  public int size() {
    return fields.length / 2;
  }

  public String name(int line) {
    return fields[2 * line];
  }

  public String value(int line) {
    return fields[2 * line + 1];
  }

  public @Nullable String first(String name) {
    for (int line = 0; line < size(); line++) {
      if (name.equalsIgnoreCase(name(line))) {
        return value(line);
      }
    }
    return null;
  }

  /** How many lines have this name. */
  public int count(String name) {
    int count = 0;
    for (int line = 0; line < size(); line++) {
      count += name.equalsIgnoreCase(name(line)) ? 1 : 0;
    }
    return count;
  }

  public List<String> all(String name) {
    List<String> values = new ArrayList<>();
    for (int line = 0; line < size(); line++) {
      if (name.equalsIgnoreCase(name(line))) {
        values.add(value(line));
      }
    }
    return Collections.unmodifiableList(values);
  }

  /** Whether a header that is a list, such as {@code Connection}, has this item in any case. */
  public boolean hasToken(String name, String token) {
    for (int line = 0; line < size(); line++) {
      if (name.equalsIgnoreCase(name(line))) {
        for (String item : value(line).split(",", -1)) {
          if (item.strip().equalsIgnoreCase(token)) {
            return true;
          }
        }
      }
    }
    return false;
  }

  Map<String, List<String>> toMap() {
    Map<String, List<String>> map = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (int line = 0; line < size(); line++) {
      map.computeIfAbsent(name(line), name -> new ArrayList<>()).add(value(line));
    }
    return Collections.unmodifiableMap(map);
  }

  public Headers with(String name, String value) {
    return without(name).withAdded(name, value);
  }

  public Headers withDefault(String name, String value) {
    return first(name) != null ? this : withAdded(name, value);
  }

  public Headers withAdded(String name, String value) {
    checkToken(name, "header name");
    for (int i = 0; i < Require.given(value, "value").length(); i++) {
      char c = value.charAt(i);
      if ((c < ' ' && c != '\t') || c == 0x7f || c > 0xff) {
        // The value stays out of the message, since it may be a secret.
        throw new IllegalArgumentException(
            String.format(
                Locale.ROOT,
                "The value of the header %s has the character U+%04X at index %d, which a header cannot hold. Percent-encode the value.",
                name,
                (int) c,
                i));
      }
    }
    String[] more = Arrays.copyOf(fields, fields.length + 2);
    more[fields.length] = name;
    more[fields.length + 1] = value.trim();
    return new Headers(more);
  }

  public Headers without(String name) {
    if (first(Require.given(name, "name")) == null) {
      return this;
    }
    List<String> kept = new ArrayList<>();
    for (int line = 0; line < size(); line++) {
      if (!name.equalsIgnoreCase(name(line))) {
        kept.add(name(line));
        kept.add(value(line));
      }
    }
    return new Headers(kept.toArray(String[]::new));
  }

  public static String checkToken(String text, String what) {
    if (Require.given(text, what).isEmpty() || !isToken(text)) {
      throw new IllegalArgumentException(
          Log.quote(text) + " is no " + what + ". Use letters, digits and hyphens, with no space.");
    }
    return text;
  }

  /** Without Netty, so that making a router or a response on a loop does not load that. */
  private static boolean isToken(String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c <= ' ' || c > '~' || "\"(),/:;<=>?@[\\]{}".indexOf(c) >= 0) {
        return false;
      }
    }
    return true;
  }
}
