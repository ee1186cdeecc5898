package io.dueloop.http.internal.server;

import io.dueloop.internal.loop.Engine;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;

/** A response's status line and its Date header. Any thread may use it. */
final class ResponseStart {
  /** The commonest start is made once a second. */
  private record Dated(long second, String dateLine, String ok) {}

  private static volatile Dated latest = dated(0);

  private ResponseStart() {}

  static String statusLine(int status) {
    return "HTTP/1.1 " + status + " " + HttpResponseStatus.valueOf(status).reasonPhrase() + "\r\n";
  }

  /** The status line, and the date by the loop's clock. */
  static String withDate(int status, Engine engine) {
    long second = engine.scheduler.time.epochSecond();
    Dated dated = latest;
    if (dated.second != second) {
      dated = dated(second);
      latest = dated;
    }
    return status == 200 ? dated.ok : statusLine(status) + dated.dateLine;
  }

  private static Dated dated(long second) {
    String date =
        DateTimeFormatter.RFC_1123_DATE_TIME.format(
            Instant.ofEpochSecond(second).atOffset(ZoneOffset.UTC));
    // HTTP, unlike RFC 1123, needs two digits for the day.
    String line = "Date: " + (date.charAt(6) == ' ' ? date.replace(", ", ", 0") : date) + "\r\n";
    return new Dated(second, line, statusLine(200) + line);
  }
}
