package io.dueloop.http.internal.wire;

import io.dueloop.http.internal.message.Settings;
import io.dueloop.internal.util.ByteQueue;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.LastHttpContent;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Drives Netty's decoder over a {@link Wire}, with no channel and no pipeline, one message at a
 * time. Netty marks a bad message and goes on, whereas here it throws, and nothing may be read
 * after it. A read that is cancelled has lost nothing.
 */
public abstract class MessageReader {
  protected final Wire wire;
  private final List<Object> decoded = new ArrayList<>(2);
  private boolean inHead;
  private boolean inBody;

  protected MessageReader(Wire wire) {
    this.wire = wire;
  }

  protected static HttpDecoderConfig config(Settings settings) {
    return new HttpDecoderConfig()
        .setMaxInitialLineLength(settings.headerLimit)
        .setMaxHeaderSize(settings.headerLimit)
        .setMaxChunkSize(Integer.MAX_VALUE);
  }

  /** Calls the {@code decode} of one of Netty's decoders, which needs no context. */
  protected abstract void decode(ByteBuf input, List<Object> out) throws Exception;

  /** What to throw for a message that the decoder has refused. */
  protected abstract IOException malformed(Throwable cause, boolean inBody);

  /** Whether the end of the stream is the proper end of the present body. */
  protected boolean bodyEndsWithStream() {
    return false;
  }

  /** Whether some of a message's headers have come, and not all. */
  public final boolean isInHead() {
    return inHead;
  }

  /** Whether the last message's body has not been read to its end. */
  public final boolean isInBody() {
    return inBody;
  }

  /**
   * Suspends, with no time limit, until the next message's headers have come. Returns null if the
   * stream ends before its first byte.
   */
  public final @Nullable HttpMessage readHead() throws IOException {
    HttpMessage head;
    while ((head = pollHead()) == null) {
      if (!wire.fill()) {
        if (inHead) {
          throw new EOFException("The connection ended in the middle of a message's headers.");
        }
        return null;
      }
    }
    return head;
  }

  /** The next message's headers, if the input holds all of them. It does not suspend. */
  public final @Nullable HttpMessage pollHead() throws IOException {
    inHead |= wire.input().isReadable();
    HttpMessage head = (HttpMessage) next();
    if (head != null) {
      inHead = false;
      inBody = !(decoded.size() == 1 && decoded.get(0) == LastHttpContent.EMPTY_LAST_CONTENT);
      if (!inBody) {
        decoded.clear();
      }
    }
    return head;
  }

  /** As {@code BodyInput.fetch}, within the limit on a stall. */
  public final boolean readBody(ByteQueue into) throws IOException {
    int before = into.size();
    while (pollBody(into) && into.size() == before) {
      if (!wire.fillInTime()) {
        if (!bodyEndsWithStream()) {
          throw new EOFException("The connection ended before the body did.");
        }
        inBody = false;
      }
    }
    return inBody;
  }

  /**
   * Adds what the input holds of the body, and returns whether more is to come. It does not
   * suspend.
   */
  public final boolean pollBody(ByteQueue into) throws IOException {
    for (HttpObject next; inBody && (next = next()) != null; ) {
      into.add(((HttpContent) next).content().nioBuffer());
      inBody = !(next instanceof LastHttpContent);
    }
    return inBody;
  }

  private @Nullable HttpObject next() throws IOException {
    ByteBuf input = wire.input();
    for (int before = -1;
        decoded.isEmpty() && input.isReadable() && input.readerIndex() != before; ) {
      before = input.readerIndex();
      try {
        decode(input, decoded);
      } catch (Exception e) {
        throw malformed(e, inBody);
      }
    }
    HttpObject next = decoded.isEmpty() ? null : (HttpObject) decoded.remove(0);
    if (next != null && next.decoderResult().isFailure()) {
      throw malformed(next.decoderResult().cause(), inBody);
    }
    return next;
  }
}
