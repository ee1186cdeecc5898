package io.dueloop.http.internal.websocket;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dueloop.http.internal.wire.Wire;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.handler.codec.http.websocketx.ContinuationWebSocketFrame;
import io.netty.handler.codec.http.websocketx.CorruptedWebSocketFrameException;
import io.netty.handler.codec.http.websocketx.TextWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketCloseStatus;
import io.netty.handler.codec.http.websocketx.WebSocketFrame;
import java.io.EOFException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Reads frames, and joins them into messages. Input that breaks the protocol or the limit throws a
 * {@link CorruptedWebSocketFrameException} with the code to close with.
 */
final class FrameReader {
  /** A larger frame is gathered apart, so that the wire's buffer stays small. */
  private static final int LARGE = 32 << 10;

  private final Wire wire;
  private final boolean masked;
  private final int limit;
  private final Runnable onInput;
  private FrameDecoder decoder;

  /** Input that was moved out of the wire, and comes before the wire's. */
  private @Nullable ByteBuf gathered;

  /** The fragments of a message that has not ended. */
  private @Nullable ByteBuf fragments;

  private boolean isText;

  FrameReader(Wire wire, boolean masked, int limit, Runnable onInput) {
    this.wire = wire;
    this.masked = masked;
    this.limit = limit;
    this.onInput = onInput;
    decoder = new FrameDecoder(masked, limit);
  }

  /** Suspends until a whole frame has come. */
  WebSocketFrame next() throws IOException {
    WebSocketFrame frame;
    while ((frame = poll()) == null) {
      if (!wire.fill()) {
        throw new EOFException("The WebSocket's connection ended with no close frame.");
      }
      onInput.run();
    }
    return frame;
  }

  private @Nullable WebSocketFrame poll() {
    if (gathered == null) {
      WebSocketFrame frame = decoder.poll(wire.input());
      if (frame == null && wire.input().readableBytes() >= LARGE) {
        gathered = FrameDecoder.HEAP.heapBuffer().writeBytes(wire.input());
      }
      return frame;
    }
    WebSocketFrame frame = decoder.poll(gathered.writeBytes(wire.input()));
    if (!gathered.isReadable()) {
      gathered = null;
    } else if (gathered.readerIndex() > gathered.readableBytes()) {
      gathered = gathered.copy();
    }
    return frame;
  }

  /** Takes a data frame, and returns the message that it ends, if any. */
  @Nullable WholeMessage join(WebSocketFrame frame) {
    ByteBuf payload = frame.content();
    if (!(frame instanceof ContinuationWebSocketFrame)) {
      isText = frame instanceof TextWebSocketFrame;
    }
    if (payload.readableBytes() > limit - (fragments == null ? 0 : fragments.readableBytes())) {
      throw new CorruptedWebSocketFrameException(WebSocketCloseStatus.MESSAGE_TOO_BIG, "too big");
    }
    if (fragments != null || !frame.isFinalFragment()) {
      payload =
          (fragments != null ? fragments : FrameDecoder.HEAP.heapBuffer()).writeBytes(payload);
      if (!frame.isFinalFragment()) {
        fragments = payload;
        decoder = FrameDecoder.inMessage(masked, limit - payload.readableBytes());
        return null;
      }
      fragments = null;
      decoder = new FrameDecoder(masked, limit);
    }
    if (isText && !ByteBufUtil.isText(payload, UTF_8)) {
      throw new CorruptedWebSocketFrameException(
          WebSocketCloseStatus.INVALID_PAYLOAD_DATA, "a text message is not UTF-8");
    }
    return new WholeMessage(
        isText, ByteBufUtil.getBytes(payload, 0, payload.readableBytes(), false));
  }
}
