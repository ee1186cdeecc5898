package io.dueloop.http.internal.websocket;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dueloop.EventLoop;
import io.dueloop.http.WebSocket;
import io.dueloop.http.internal.message.Settings;
import io.dueloop.http.internal.wire.Wire;
import io.dueloop.internal.stream.ConnectionControl;
import io.dueloop.internal.stream.Rethrown;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.Require;
import io.dueloop.net.Connection;
import io.dueloop.sync.AsyncEvent;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import io.netty.buffer.ByteBufUtil;
import io.netty.handler.codec.http.websocketx.CloseWebSocketFrame;
import io.netty.handler.codec.http.websocketx.CorruptedWebSocketFrameException;
import io.netty.handler.codec.http.websocketx.PingWebSocketFrame;
import io.netty.handler.codec.http.websocketx.PongWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketCloseStatus;
import io.netty.handler.codec.http.websocketx.WebSocketFrame;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CodingErrorAction;
import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What is behind a {@link WebSocket}. A task of its own reads, so control frames are answered
 * whatever the user does.
 *
 * <p>The two directions end apart. Input ends with the peer's close frame or a failure, which sets
 * {@code closeCode}. Output is first refused, which sets {@code sendFailure}, and is done once the
 * close frame has gone or cannot go. When both have ended, the connection is closed.
 */
public final class Session implements WebSocket {
  static final int NORMAL = 1000;
  static final int GOING_AWAY = 1001;
  static final int INTERNAL_ERROR = 1011;
  private static final int NO_CODE = 1005;
  private static final int NO_CLOSE_FRAME = 1006;
  private static final int TOO_BIG = 1009;

  /** How long a peer that has been sent a close frame may be silent. */
  private static final Duration CLOSE_LIMIT = Duration.ofSeconds(5);

  /** What a server needs to know to end a handler that outlasts its socket. */
  interface Observer {
    /** No more will come from the peer, though some may be unread. It may be called again. */
    default void peerGone() {}

    /** The user has called {@code receive}, or has seen {@code send} throw. */
    default void attended() {}

    /** The user has taken a message. */
    default void received() {}
  }

  final Inbox inbox = new Inbox();

  /** Set once the connection has been closed. */
  final AsyncEvent ended = new AsyncEvent();

  private final EventLoop loop = EventLoop.current();
  private final Connection connection;
  private final ConnectionControl control;
  private final Settings settings;
  private final @Nullable String subprotocol;
  private final Observer observer;
  private final FrameWriter writer;
  private final Heartbeat heartbeat;
  private int closeCode;
  private String closeReason = "";
  private @Nullable IOException receiveFailure;
  private @Nullable IOException sendFailure;
  private boolean outputDone;

  /** When the last ping was due, if the socket was full then. */
  private long probedAt = Nanos.NEVER;

  Session(
      Wire wire,
      boolean isClient,
      Settings settings,
      @Nullable String subprotocol,
      Observer observer) {
    this.settings = settings;
    this.subprotocol = subprotocol;
    this.observer = observer;
    connection = wire.connection;
    control = wire.control;
    heartbeat = new Heartbeat(loop, settings.pingTimeout, this::probe, this::expire);
    writer = new FrameWriter(connection, isClient, heartbeat::heard, this::writeFailed);
    FrameReader reader = new FrameReader(wire, !isClient, settings.messageLimit, this::onInput);
    Async.spawn("websocket-reader", () -> read(reader)).onDone(this::readerEnded);
  }

  @Override
  public @Nullable Message receive() throws IOException {
    checkInTask("receive");
    observer.attended();
    WholeMessage message = inbox.take();
    if (message != null) {
      observer.received();
    } else if (receiveFailure != null) {
      throw forUser(receiveFailure);
    }
    return message;
  }

  @Override
  public void send(String text) throws IOException {
    send(FrameWriter.TEXT, Require.given(text, "text").getBytes(UTF_8));
  }

  @Override
  public void send(byte[] bytes) throws IOException {
    send(FrameWriter.BINARY, Require.given(bytes, "bytes"));
  }

  private void send(int opcode, byte[] payload) throws IOException {
    checkInTask("send");
    if (sendFailure != null) {
      throw forUser(sendFailure);
    }
    try {
      writer.send(opcode, payload);
    } catch (IOException e) {
      writeFailed(e);
      throw forUser(receiveFailure != null ? receiveFailure : e);
    }
  }

  private IOException forUser(IOException failure) {
    observer.attended();
    return control.blame(Rethrown.copyOf(failure));
  }

  @Override
  public void close() {
    close(NORMAL, "");
  }

  @Override
  public void close(int code, String reason) {
    Require.given(reason, "reason");
    if (!WebSocketCloseStatus.isValidStatusCode(code) || code > 4999) {
      throw new IllegalArgumentException(
          "The close code " + code + " cannot be sent. Pass 1000, or your own from 3000 to 4999.");
    }
    if (!loop.isClosed()) {
      checkLoop("close");
      startClosing(code, reason, new IOException("The WebSocket was closed with " + code + "."));
    }
  }

  @Override
  public int closeCode() {
    return closeCode;
  }

  @Override
  public String closeReason() {
    return closeReason;
  }

  @Override
  public @Nullable String subprotocol() {
    return subprotocol;
  }

  private void checkInTask(String method) {
    checkLoop(method);
    Task.current();
  }

  private void checkLoop(String method) {
    if (!loop.inLoop()) {
      throw new IllegalStateException(
          method
              + " was called outside "
              + loop
              + ", which owns this WebSocket. Use Async.submit(loop, body), or a SharedQueue.");
    }
  }

  private void read(FrameReader reader) {
    try {
      while (closeCode == 0) {
        inbox.awaitRoom();
        dispatch(reader.next(), reader);
      }
    } catch (CorruptedWebSocketFrameException e) {
      int code = e.closeStatus().code();
      IOException failure =
          new IOException(
              code == TOO_BIG
                  ? "A WebSocket message has more than "
                      + settings.messageLimit
                      + " bytes, which is the limit of HttpOptions.withMessageLimit."
                  : "The WebSocket's peer broke the protocol: " + e.getMessage());
      letUserReply();
      startClosing(code, e.closeStatus().reasonText(), failure);
      endInput(NO_CLOSE_FRAME, failure);
    } catch (IOException e) {
      drop(e);
    }
  }

  private void dispatch(WebSocketFrame frame, FrameReader reader) {
    if (frame instanceof PingWebSocketFrame) {
      writer.pong(ByteBufUtil.getBytes(frame.content()));
    } else if (frame instanceof PongWebSocketFrame) {
      heartbeat.heard();
    } else if (frame instanceof CloseWebSocketFrame close) {
      int code = close.statusCode() < 0 ? NO_CODE : close.statusCode();
      letUserReply();
      closeReason = close.reasonText();
      startClosing(code, "", new IOException("The peer closed the WebSocket with " + code + "."));
      endInput(code, null);
    } else {
      WholeMessage message = reader.join(frame);
      if (message != null) {
        inbox.add(message);
      }
    }
  }

  /** A task that waits in {@code receive} gets its turn before the output is refused. */
  private void letUserReply() {
    if (!inbox.isEmpty()) {
      Async.yieldNow();
    }
  }

  /** If input has not ended, the loop is closing, or the reader has died of an error. */
  private void readerEnded() {
    if (closeCode == 0) {
      IOException failure = new IOException("The WebSocket's reader was stopped.");
      if (loop.isClosed()) {
        drop(failure); // No task can start to write a close frame.
      } else {
        startClosing(GOING_AWAY, "", failure);
        endInput(NO_CLOSE_FRAME, failure);
      }
    }
  }

  /** Once this side is closing, a peer cannot keep the socket open by sending messages. */
  private void onInput() {
    if (sendFailure == null) {
      heartbeat.heard();
    }
  }

  private void probe() {
    boolean heldUp = writer.checkHeldUp();
    if (heldUp) {
      control.probeOutput();
    }
    probedAt = heldUp ? loop.time() : Nanos.NEVER;
    if (inbox.isFull() && !heldUp && sendFailure == null) {
      heartbeat.heard(); // No answer could be read. The ping still fails if the peer has gone.
    }
    if (!outputDone) {
      writer.ping();
    }
  }

  private void expire() {
    // A full socket is called writable only after much of it has gone, so it has to be tried.
    if (writer.checkHeldUp() && control.probeOutput() > probedAt) {
      heartbeat.heard();
      return;
    }
    drop(
        new SocketTimeoutException(
            connection.remoteAddress()
                + (outputDone
                    ? " has not answered the WebSocket's close frame in time."
                    : " has not answered a ping for "
                        + Nanos.text(Nanos.of(settings.pingTimeout))
                        + ", which is the limit of HttpOptions.withPingTimeout.")));
  }

  private void startClosing(int code, String reason, IOException whySendsFail) {
    if (sendFailure == null) {
      sendFailure = whySendsFail;
      writer.close(closePayload(code, reason), this::closeSent);
    }
  }

  private static byte[] closePayload(int code, String reason) {
    ByteBuffer payload = ByteBuffer.allocate(125);
    if (code != NO_CODE) {
      UTF_8
          .newEncoder()
          .onMalformedInput(CodingErrorAction.REPLACE)
          .encode(CharBuffer.wrap(reason), payload.putShort((short) code), true);
    }
    return Arrays.copyOf(payload.array(), payload.position());
  }

  private void closeSent() {
    outputDone = true;
    heartbeat.shorten(CLOSE_LIMIT);
    finishIfDone();
  }

  /** What the peer sent before it left can still be received, at any pace. */
  private void writeFailed(IOException failure) {
    sendFailure = sendFailure != null ? sendFailure : failure;
    outputDone = true;
    heartbeat.stop();
    observer.peerGone();
    finishIfDone();
  }

  private void endInput(int code, @Nullable IOException failure) {
    if (closeCode == 0) {
      closeCode = code;
      receiveFailure = failure;
      inbox.end();
      observer.peerGone();
    }
    finishIfDone();
  }

  /** Ends both directions with no handshake. Only what the kernel already has is still sent. */
  void drop(IOException why) {
    if (!outputDone) {
      connection.abort();
    }
    sendFailure = sendFailure != null ? sendFailure : why;
    outputDone = true;
    endInput(NO_CLOSE_FRAME, why);
  }

  private void finishIfDone() {
    if (outputDone && closeCode != 0) {
      heartbeat.stop();
      connection.close();
      ended.set();
    }
  }
}
