package io.dueloop.http.internal.server;

import io.dueloop.http.HttpException;
import io.dueloop.http.internal.message.BodyInput;
import io.dueloop.http.internal.wire.InflatingInput;
import io.dueloop.internal.util.ByteQueue;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A request's gzip body, inflated. As with the body itself, each failure is an HttpException. */
final class InflatedBody extends BodyInput {
  private final RequestBody sent;
  private final InflatingInput inflating;
  private final ByteBuffer block = ByteBuffer.allocate(16 << 10);

  InflatedBody(RequestBody sent, int bodyLimit) {
    super(bodyLimit, -1);
    this.sent = sent;
    inflating = new InflatingInput(sent, bodyLimit);
  }

  @Override
  protected boolean fetch(ByteQueue into) throws IOException {
    try {
      boolean more = inflating.read(block.clear()) >= 0;
      into.add(block.flip());
      return more;
    } catch (HttpException ofTheSentBody) {
      throw ofTheSentBody;
    } catch (IOException corrupt) {
      throw new HttpException(400, String.valueOf(corrupt.getMessage()));
    }
  }

  @Override
  protected void finished(boolean atEnd) {
    inflating.close();
    sent.finished(atEnd);
  }

  @Override
  protected IOException tooLarge(String message) {
    return sent.tooLarge(message);
  }
}
