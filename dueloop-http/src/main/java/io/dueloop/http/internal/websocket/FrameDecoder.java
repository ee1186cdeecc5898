package io.dueloop.http.internal.websocket;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.websocketx.CorruptedWebSocketFrameException;
import io.netty.handler.codec.http.websocketx.WebSocket13FrameDecoder;
import io.netty.handler.codec.http.websocketx.WebSocketFrame;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Netty's decoder of frames, with no pipeline. Its frames are plain arrays, and need no release.
 */
final class FrameDecoder extends WebSocket13FrameDecoder {
  static final ByteBufAllocator HEAP = new UnpooledByteBufAllocator(false, true);

  private static final int LARGEST_CONTROL_FRAME = 125;

  /** The decoder asks only for an allocator, and whether there is a channel to tell of an error. */
  private static final ChannelHandlerContext CONTEXT =
      answering(
          ChannelHandlerContext.class,
          Map.of("alloc", HEAP, "channel", answering(Channel.class, Map.of("isActive", false))));

  private final List<Object> decoded = new ArrayList<>(1);

  /** One that refuses a frame as soon as its header tells of more than {@code limit} bytes. */
  FrameDecoder(boolean masked, int limit) {
    super(masked, false, Math.max(limit, LARGEST_CONTROL_FRAME));
  }

  /** One for the rest of a message. A decoder's limit is fixed, so each fragment needs its own. */
  static FrameDecoder inMessage(boolean masked, int limit) {
    FrameDecoder decoder = new FrameDecoder(masked, limit);
    byte[] emptyFirstFragment = masked ? new byte[] {2, -128, 0, 0, 0, 0} : new byte[] {2, 0};
    decoder.poll(Unpooled.wrappedBuffer(emptyFirstFragment));
    return decoder;
  }

  private static <T> T answering(Class<T> type, Map<String, Object> answers) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) ->
                Objects.requireNonNull(answers.get(method.getName()), method::toString)));
  }

  /**
   * The next frame, if the input holds all of it.
   *
   * @throws CorruptedWebSocketFrameException if it breaks the protocol or the limit
   */
  @Nullable WebSocketFrame poll(ByteBuf input) {
    try {
      decode(CONTEXT, input, decoded);
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException("Netty's decoder of WebSocket frames failed.", e);
    }
    return decoded.isEmpty() ? null : (WebSocketFrame) decoded.remove(0);
  }
}
