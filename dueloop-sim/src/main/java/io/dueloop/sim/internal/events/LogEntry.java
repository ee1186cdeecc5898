package io.dueloop.sim.internal.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a run's event log, which reads as a sentence: "db sends to app".
 *
 * @param host empty for a fault, and for a failure of no one host
 * @param port 0 if none applies
 * @param size how many bytes moved, or -1
 * @param start the first of those bytes; empty if they are encrypted
 * @param message has no packets unless the type is {@code DATA} or {@code CONTROL}
 */
@SuppressWarnings("ArrayRecordComponent") // Entries are compared by their hashes.
public record LogEntry(
    long time,
    Type type,
    String host,
    String verb,
    String object,
    int port,
    int size,
    byte[] start,
    Message message) {
  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");
  private static final int BINARY_BYTES_SHOWN = 16;

  public enum Type {
    BOOT,
    NOTE,
    /** Bytes are sent. */
    DATA,
    /** A packet that opens, refuses or ends a connection is sent. */
    CONTROL,
    /** Bytes have arrived, which their message tells as well. */
    RECEIPT,
    /** Only helps to find the user's line. It is in no digest and no report. */
    DIAGNOSTIC,
    /** Something has gone wrong that fails the run. It is in no digest. */
    FAILURE,
    /** A link or a host misbehaves with no fault at work. It is in no digest. */
    MISHAP,
    /** A line that a host has printed. It is in no digest. */
    OUTPUT,
    OTHER
  }

  /** Seconds with six decimals. */
  public static String seconds(long nanos) {
    return BigDecimal.valueOf(nanos / 1000, 6).toPlainString() + " s";
  }

  /** Users' text, unable to start a line of its own or to steer a terminal. */
  public static String oneLine(String text) {
    return UNPRINTABLE.matcher(text.replace("\r", "\\r").replace("\n", "\\n")).replaceAll("\uFFFD");
  }

  /** The first bytes: as text if they are UTF-8, and else with escapes such as {@code \x00}. */
  public String preview() {
    return preview(BINARY_BYTES_SHOWN);
  }

  private String preview(int binaryBytes) {
    String text = asText();
    return text == null ? escaped(binaryBytes) : oneLine(text) + (size > start.length ? "..." : "");
  }

  private @Nullable String asText() {
    CharBuffer chars = CharBuffer.allocate(start.length);
    boolean whole = size == start.length; // Or else the last character may be cut in two.
    if (UTF_8.newDecoder().decode(ByteBuffer.wrap(start), chars, whole).isError()) {
      return null;
    }
    String text = chars.flip().toString().replace("\t", "\\t");
    return text.chars().anyMatch(c -> Character.isISOControl(c) && c != '\r' && c != '\n')
        ? null
        : text;
  }

  private String escaped(int binaryBytes) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < Math.min(start.length, binaryBytes); i++) {
      if (start[i] >= ' ' && start[i] <= '~' && start[i] != '\\' && start[i] != '"') {
        text.append((char) start[i]);
      } else {
        text.append("\\x").append(HexFormat.of().toHexDigits(start[i]));
      }
    }
    return text + (size > binaryBytes ? "..." : "");
  }

  /** Without its time. */
  public String sentence() {
    return sentence(BINARY_BYTES_SHOWN);
  }

  /** As {@link #sentence()}, with every byte that was kept, however long their escapes are. */
  public String fullSentence() {
    return sentence(start.length);
  }

  private String sentence(int binaryBytes) {
    String where = port == 0 ? object : object + ":" + port;
    String preview = start.length == 0 ? "" : preview(binaryBytes);
    boolean saysSize = size >= 0 && (preview.isEmpty() || preview.endsWith("..."));
    return oneLine((host + " " + verb + " " + where).strip())
        + (preview.isEmpty() ? "" : " \"" + preview + "\"")
        + (saysSize ? " (" + size + " bytes)" : "");
  }

  @Override
  public String toString() {
    return seconds(time) + "  " + sentence();
  }
}
