package io.dueloop.net;

import java.io.IOException;

/**
 * {@link AsyncInput#readLine} or {@link AsyncInput#readUntil} met more bytes than its limit allows,
 * which for a connection is {@link NetOptions#withLineLimit}. They are still unread, and the stream
 * is still open, so you can send an error before you close it. Any thread may use the exception.
 */
public final class LineTooLongException extends IOException {
  private static final long serialVersionUID = 1;

  /**
   * For an {@link AsyncInput} of your own to throw.
   *
   * @param limit the most bytes in a line
   * @param cure a sentence for the message, which says what to do about it
   */
  public LineTooLongException(int limit, String cure) {
    super("The line is longer than the limit of " + limit + " bytes. " + cure);
  }
}
