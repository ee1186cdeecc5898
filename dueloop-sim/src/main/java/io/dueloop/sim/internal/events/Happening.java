package io.dueloop.sim.internal.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;

/**
 * One entry of a run's history, which reads as a sentence: "db sends to app".
 *
 * @param host empty for a fault
 * @param port 0 if none applies
 * @param size how many bytes moved, or -1
 * @param start the first of those bytes; empty if they are encrypted
 */
@SuppressWarnings("ArrayRecordComponent") // Entries are compared by their hashes.
public record Happening(
    long time, String host, String verb, String object, int port, int size, byte[] start) {
  /** Seconds with six decimals. */
  public static String seconds(long nanos) {
    return BigDecimal.valueOf(nanos / 1000, 6).toPlainString() + " s";
  }

  /** Users' text, unable to start a line of its own or to steer a terminal. */
  public static String oneLine(String text) {
    return text.replace("\r", "\\r")
        .replace("\n", "\\n")
        .replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", "\uFFFD");
  }

  @Override
  public String toString() {
    String where = port == 0 ? object : object + ":" + port;
    String bytes =
        size < 0
            ? ""
            : start.length == 0
                ? " (" + size + " bytes)"
                : " \""
                    + new String(start, UTF_8)
                    + (size > start.length ? "\"... (" + size + " bytes)" : "\"");
    return oneLine(seconds(time) + "  " + (host + " " + verb + " " + where).strip() + bytes);
  }
}
