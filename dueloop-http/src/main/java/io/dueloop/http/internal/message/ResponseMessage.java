package io.dueloop.http.internal.message;

import io.dueloop.http.Response;
import io.dueloop.http.WebSocketHandler;
import io.dueloop.internal.util.Require;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** What is behind a {@link Response}. */
public final class ResponseMessage extends Message<ResponseMessage> implements Response {
  public static final ResponseMessage TEXT = of(200).withBody("");
  public static final ResponseMessage JSON = of(200).withHeader(CONTENT_TYPE, "application/json");

  private final int status;

  /** The body that was received. A copy with another body keeps it, so that closing frees it. */
  private final @Nullable BodyInput received;

  public ResponseMessage(int status, Headers fields, Body content) {
    this(status, fields, content, null);
  }

  private ResponseMessage(int status, Headers fields, Body content, @Nullable BodyInput earlier) {
    super(fields, content);
    this.status = status;
    received = content instanceof Body.Received own ? own.input() : earlier;
  }

  public static ResponseMessage of(int status) {
    return new ResponseMessage(checked(status), Headers.NONE, Body.NONE);
  }

  public static ResponseMessage file(Path file) {
    return of(200).withFile(file);
  }

  public static ResponseMessage webSocket(WebSocketHandler handler) {
    return new ResponseMessage(
        101, Headers.NONE, new Body.Upgrade(Require.given(handler, "handler")));
  }

  private static int checked(int status) {
    if (status < 200 || status > 999) {
      throw new IllegalArgumentException("status is " + status + ". Pass one from 200 to 999.");
    }
    return status;
  }

  @Override
  public ResponseMessage with(Headers fields, Body content) {
    return new ResponseMessage(status, fields, content, received);
  }

  @Override
  public int status() {
    return status;
  }

  @Override
  public ResponseMessage withStatus(int status) {
    return new ResponseMessage(
        checked(status), fields, content instanceof Body.Upgrade ? Body.NONE : content, received);
  }

  @Override
  public void close() {
    if (received != null) {
      received.close();
    }
  }

  @Override
  public String toString() {
    return "Response[" + status + "]";
  }
}
