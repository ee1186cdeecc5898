package io.dueloop.http.internal.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.dueloop.http.HttpException;
import io.dueloop.http.internal.message.BodyInput;
import io.dueloop.internal.util.ByteQueue;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;

/** A request's body, as it comes in. Each failure is the client's, and so an HttpException. */
final class RequestBody extends BodyInput {
  /** An unread body up to this size is dropped to keep its connection. */
  static final int MOST_SKIPPED = 256 << 10;

  private final ServerConnection from;

  /** How many bytes are still to come, or a negative number if that is not known. */
  private long left;

  private boolean owesContinue;
  private boolean mayContinue = true;
  private boolean fetching;
  private boolean failed;

  RequestBody(ServerConnection from, RequestHead head) {
    super(from.settings.bodyLimit, head.length);
    this.from = from;
    left = head.length;
    owesContinue = head.expectsContinue;
  }

  @Override
  protected boolean fetch(ByteQueue into) throws IOException {
    int before = into.size();
    fetching = true;
    try {
      invite();
      return from.reader.readBody(into);
    } catch (HttpException malformed) {
      throw malformed;
    } catch (IOException e) {
      HttpException failure =
          e instanceof SocketTimeoutException
              ? new HttpException(408, "The request's body stood still for too long.")
              : new HttpException(400, "The connection ended before the request's body did.");
      failure.initCause(e);
      throw failure;
    } finally {
      left -= into.size() - before;
      fetching = false;
    }
  }

  /** Tells a client that waits for it to send the body. */
  void invite() throws IOException {
    if (owesContinue && mayContinue) {
      from.wire.write(ByteBuffer.wrap("HTTP/1.1 100 Continue\r\n\r\n".getBytes(ISO_8859_1)));
      owesContinue = false;
    }
  }

  /** The response begins, so no interim one may follow. */
  void stopInviting() {
    mayContinue = false;
  }

  @Override
  protected void finished(boolean atEnd) {
    failed = !atEnd;
  }

  @Override
  protected IOException tooLarge(String message) {
    return new HttpException(413, message);
  }

  boolean hasFailed() {
    return failed;
  }

  /** Whether the connection can get to the next request if nobody reads any more of this body. */
  boolean canBeSkipped() {
    if (failed || fetching) {
      return false;
    }
    if (left < 0 || owesContinue) {
      try {
        return !from.reader.pollBody(buffer);
      } catch (IOException malformed) {
        fail(malformed);
        return false;
      }
    }
    return left <= MOST_SKIPPED;
  }

  /**
   * As {@link #canBeSkipped}, once a response has promised to keep the connection. The client may
   * have sent its next request, so chunks that are still to come get the benefit of the doubt.
   */
  boolean isWorthSkipping() {
    return canBeSkipped() || (left < 0 && !failed && !fetching);
  }
}
