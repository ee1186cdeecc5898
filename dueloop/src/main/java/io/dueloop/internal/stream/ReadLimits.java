package io.dueloop.internal.stream;

import java.io.IOException;

/** What a {@link BufferedInput} refuses to read, and how it says so. */
public interface ReadLimits {
  /** The default of {@link #readLimit}. */
  int READ_LIMIT = 64 << 20;

  /** The most bytes that may come before a delimiter. */
  int lineLimit();

  /** What to throw for more than that. */
  IOException lineTooLong();

  /** Throws unless a last line that has no line feed counts as a line. */
  default void checkLastLine(int length) throws IOException {}

  /** The most bytes that {@code readExactly} may be asked for. */
  default int readLimit() {
    return READ_LIMIT;
  }

  /** The cure for asking for more than that, as a sentence. */
  default String howToReadMore() {
    return "Use read or transferTo to get it in parts.";
  }
}
