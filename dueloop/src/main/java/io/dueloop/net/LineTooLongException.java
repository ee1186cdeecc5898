package io.dueloop.net;

import java.io.IOException;

/**
 * {@link Connection#readLine} or {@link Connection#readUntil} met more bytes than {@link
 * NetOptions#withLineLimit} allows. They are still unread, and the connection is still open, so you
 * can send an error before you close it. Any thread may use the exception.
 */
public final class LineTooLongException extends IOException {
  private static final long serialVersionUID = 1;

  LineTooLongException(int limit) {
    super(
        "The line is longer than the limit of "
            + limit
            + " bytes. Close the connection, or raise it with NetOptions.withLineLimit.");
  }
}
