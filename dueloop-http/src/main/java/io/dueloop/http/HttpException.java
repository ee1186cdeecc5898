package io.dueloop.http;

import io.dueloop.internal.util.Require;
import java.io.IOException;

/**
 * A failure with the status that answers it. If a server's handler throws one, the client gets that
 * status with the message as plain text, and nothing is reported. Reading a request throws one if
 * the client is at fault, such as 413 for a body that is too large. Any thread may use it.
 */
public final class HttpException extends IOException {
  private static final long serialVersionUID = 1;

  /** The status to answer with. */
  private final int status;

  /**
   * The message is shown to the client.
   *
   * @throws IllegalArgumentException unless the status is from 400 to 599
   */
  public HttpException(int status, String message) {
    super(Require.given(message, "message"));
    if (status < 400 || status > 599) {
      throw new IllegalArgumentException("status is " + status + ". Pass one from 400 to 599.");
    }
    this.status = status;
  }

  /** The status to answer with. */
  public int status() {
    return status;
  }
}
