package io.dueloop.http;

import io.dueloop.internal.util.Log;
import io.dueloop.internal.util.Require;
import io.dueloop.net.AsyncOutput;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Where server-sent events go. Only tasks of the request's loop may use it. Each call suspends
 * while the client is slow, and throws once it has left. A cancelled call has sent nothing, or else
 * the stream has failed.
 */
public final class EventOutput {
  private final AsyncOutput out;

  EventOutput(AsyncOutput out) {
    this.out = out;
  }

  /**
   * Sends an event of the default type. The data may have line breaks, which start no new field.
   */
  public void send(String data) throws IOException {
    send(null, null, data);
  }

  /**
   * Sends an event. A client that connects again gives the last id in {@code Last-Event-ID}.
   *
   * @throws IllegalArgumentException if the type or the id has a line break
   */
  public void send(@Nullable String type, @Nullable String id, String data) throws IOException {
    out.write(field("event", type) + field("id", id) + lines("data: ", data) + "\n");
  }

  /** Sends a comment, which clients ignore. It keeps a quiet stream open through proxies. */
  public void comment(String text) throws IOException {
    out.write(lines(": ", text) + "\n");
  }

  private static String field(String name, @Nullable String value) {
    if (value == null) {
      return "";
    }
    if (value.chars().anyMatch(c -> c == '\r' || c == '\n' || c == 0)) {
      throw new IllegalArgumentException(
          "An event's type or id must be one line, and "
              + Log.quote(value)
              + " is not. Put such text in its data.");
    }
    return name + ": " + value + "\n";
  }

  private static String lines(String prefix, String text) {
    return prefix + Require.given(text, "data").replaceAll("\r\n|\r|\n", "\n" + prefix) + "\n";
  }
}
