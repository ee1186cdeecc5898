package io.dueloop.sim.internal.history;

import io.dueloop.sim.internal.events.LogEntry;
import org.jspecify.annotations.Nullable;

/**
 * One call of a client that may have taken effect.
 *
 * @param end null if its outcome is unknown
 */
public record Operation(
    @Nullable Object input, Moment call, @Nullable Object output, @Nullable Moment end) {
  private static final int MOST_CHARS = 200;

  /**
   * A call or a return.
   *
   * @param order its place among all those of the history, which alone decides what came first
   * @param host empty outside a host's code
   * @param nanos the simulation's time, or -1 outside one
   */
  public record Moment(long order, String host, long nanos) {
    @Override
    public String toString() {
      return nanos < 0 ? "#" + order : LogEntry.seconds(nanos);
    }
  }

  long called() {
    return call.order();
  }

  long returned() {
    return end == null ? Long.MAX_VALUE : end.order();
  }

  boolean isUnknown() {
    return end == null;
  }

  /** Its input and its output. */
  public String label() {
    return text(input) + " -> " + (end == null ? "unknown" : text(output));
  }

  /** A user's value, in one line of bounded length. It keeps both ends, since logs differ last. */
  static String text(@Nullable Object value) {
    String text = LogEntry.oneLine(String.valueOf(String.valueOf(value)));
    int length = text.codePointCount(0, text.length());
    return length <= MOST_CHARS
        ? text
        : text.substring(0, text.offsetByCodePoints(0, MOST_CHARS / 2))
            + "..."
            + text.substring(text.offsetByCodePoints(0, length - MOST_CHARS / 2));
  }

  @Override
  public String toString() {
    return call
        + (end == null ? " onwards" : " to " + end)
        + (call.host().isEmpty() ? "" : " on " + LogEntry.oneLine(call.host()))
        + ": "
        + label();
  }
}
