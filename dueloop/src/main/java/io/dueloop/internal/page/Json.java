package io.dueloop.internal.page;

import java.math.BigDecimal;
import java.util.HexFormat;

/** Values of JSON that a page can embed as they are. */
public final class Json {
  private Json() {}

  public static String micros(long nanos) {
    return BigDecimal.valueOf(nanos, 3).toPlainString();
  }

  /** All ASCII, with no character that HTML gives a meaning to. */
  public static String quote(String text) {
    StringBuilder quoted = new StringBuilder("\"");
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < ' ' || c > '~' || "\"\\<>&".indexOf(c) >= 0) {
        quoted.append("\\u").append(HexFormat.of().toHexDigits(c));
      } else {
        quoted.append(c);
      }
    }
    return quoted.append('"').toString();
  }
}
