package io.dueloop.examples.cache;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.dueloop.net.Connection;
import io.dueloop.net.LineTooLongException;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** RESP2, the Redis protocol. Each char of a string here is one byte, so any bytes are safe. */
final class Resp {
  static final String OK = "+OK\r\n";
  static final String NO_VALUE = "$-1\r\n";
  static final String NO_ARRAY = "*-1\r\n";

  private static final int MOST_WORDS = 10_000;
  private static final int MOST_BYTES = 1 << 20;
  private static final Pattern WORD = Pattern.compile("\\S+");
  private static final byte[] LINE_FEED = {'\n'};

  private Resp() {}

  /**
   * Reads the words of one request, of which there is at least one, or null at the end of the
   * stream.
   *
   * @throws ProtocolException if it is malformed or too large
   */
  static @Nullable List<String> read(Connection from) throws IOException {
    for (String line; (line = readLine(from)) != null; ) {
      List<String> words =
          line.startsWith("*")
              ? readArray(from, size(line, MOST_WORDS, "a request has 0 to 10000 words"))
              : WORD.matcher(line).results().map(MatchResult::group).toList();
      if (!words.isEmpty()) {
        return words;
      }
    }
    return null;
  }

  private static List<String> readArray(Connection from, int count) throws IOException {
    List<String> words = new ArrayList<>();
    int room = MOST_BYTES;
    while (words.size() < count) {
      String header = readLine(from);
      if (header == null || !header.startsWith("$")) {
        throw new ProtocolException("expected '$' and a length");
      }
      int length = size(header, room, "a request's words have 0 to 1048576 bytes in all");
      byte[] word = from.readExactly(length + 2);
      if (word[length] != '\r' || word[length + 1] != '\n') {
        throw new ProtocolException("expected CRLF after " + length + " bytes");
      }
      words.add(new String(word, 0, length, ISO_8859_1));
      room -= length;
    }
    return words;
  }

  private static @Nullable String readLine(Connection from) throws IOException {
    try {
      byte[] line = from.readUntil(LINE_FEED);
      return line == null ? null : new String(line, ISO_8859_1).stripTrailing();
    } catch (LineTooLongException e) {
      throw new ProtocolException("a line has at most 65536 bytes");
    }
  }

  /** The number after a header's first character. */
  private static int size(String header, int most, String rule) throws ProtocolException {
    try {
      int size = Integer.parseInt(header, 1, header.length(), 10);
      if (size >= 0 && size <= most) {
        return size;
      }
    } catch (NumberFormatException notANumber) {
      // It breaks the same rule.
    }
    throw new ProtocolException(rule);
  }

  static void write(Connection to, String reply) throws IOException {
    to.write(reply.getBytes(ISO_8859_1));
  }

  static String number(long value) {
    return ":" + value + "\r\n";
  }

  static String bulk(@Nullable String value) {
    return value == null ? NO_VALUE : "$" + value.length() + "\r\n" + value + "\r\n";
  }

  static String pair(String first, String second) {
    return "*2\r\n" + bulk(first) + bulk(second);
  }

  /** The message may quote a client, whose line breaks must not end the reply. */
  static String error(String message) {
    return "-"
        + message.substring(0, Math.min(message.length(), 200)).replaceAll("[\r\n]", " ")
        + "\r\n";
  }
}
