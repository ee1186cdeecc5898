package io.dueloop.internal.socket;

import io.dueloop.Handle;
import io.dueloop.internal.LoopAccess;
import io.dueloop.internal.thread.Offload;
import io.dueloop.internal.thread.Workers;
import java.nio.ByteBuffer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * TLS between a connection and its {@link SocketLayer}.
 *
 * <p>It is <em>handshaking</em> until it has a {@link #session}, and holds back what is written
 * meanwhile. It is then <em>established</em>, and its two directions end separately: the input when
 * the peer's stream does, and the output with our {@code close_notify}, after what was written.
 *
 * <p>At any time it may be <em>delegating</em>: heavy work runs on another thread, which holds the
 * engine's lock, so the loop leaves the engine alone. Every loop over the engine ends as soon as a
 * call makes no progress.
 */
public final class TlsLayer implements Layer, Layer.Above {
  /** A peer can ask for new keys again and again, and never read our answers. */
  private static final int MOST_UNREAD_ANSWERS = 1 << 20;

  private interface EngineWork {
    void run() throws SSLException;
  }

  private final LoopAccess loop;
  private final Owner owner;
  private final Above above;
  private final SocketLayer socket;
  private final SSLEngine engine;
  private final SharedBuffers buffers;
  private final ByteQueue incoming = new ByteQueue();
  private final ByteQueue outgoing = new ByteQueue();
  private final Runnable established;
  private final Handle handshakeLimit;
  private @Nullable Offload<Boolean> delegated;
  private @Nullable SSLSession session;
  private @Nullable String applicationProtocol;
  private int unreadAnswers;
  private boolean reading;
  private boolean inputEnded;
  private boolean endingOutput;
  private boolean closing;

  /**
   * Takes the place above the socket. The handshake begins in the next iteration.
   *
   * @param early what was read before the switch
   * @param handshakeLimit the timer to cancel when the handshake is over
   * @param established queued once the handshake has succeeded; a failure ends the connection
   */
  public TlsLayer(
      LoopAccess loop,
      Owner owner,
      Above above,
      SocketLayer socket,
      SSLEngine engine,
      ByteBuffer early,
      Handle handshakeLimit,
      Runnable established) {
    this.loop = loop;
    this.owner = owner;
    this.above = above;
    this.socket = socket;
    this.engine = engine;
    this.handshakeLimit = handshakeLimit;
    this.established = established;
    buffers = SharedBuffers.of(loop);
    incoming.add(early);
    socket.setAbove(this);
    delegate(engine::beginHandshake);
  }

  public @Nullable SSLSession session() {
    return session;
  }

  public @Nullable String applicationProtocol() {
    return applicationProtocol;
  }

  @Override
  public void onData(ByteBuffer data) {
    incoming.add(data);
    advance(true);
  }

  @Override
  public void onEndOfStream() {
    advance(true);
  }

  @Override
  public void onSent() {
    above.onSent();
  }

  @Override
  public void write(ByteBuffer data) {
    outgoing.add(data);
    advance(false);
  }

  @Override
  public int unsentBytes() {
    return outgoing.size() + socket.unsentBytes();
  }

  @Override
  public void setReading(boolean on) {
    if (on && !reading) {
      loop.enqueue(owner.job(() -> advance(true)));
    }
    reading = on;
  }

  @Override
  public void shutdownOutput() {
    endingOutput = true;
    advance(false);
  }

  @Override
  public void close() {
    closing = true;
    shutdownOutput();
  }

  /**
   * Drives the engine as far as it can go. In this order, it:
   *
   * <ol>
   *   <li>sends and receives until neither makes progress, sending first;
   *   <li>shuts or closes the socket, if our {@code close_notify} has been written;
   *   <li>tells the socket whether more input is wanted.
   * </ol>
   *
   * @param mayRead true only in a call straight from the loop, since input uses a shared buffer and
   *     calls the protocol
   */
  private void advance(boolean mayRead) {
    try {
      while (isFree() && (send() || (mayRead && isFree() && receive()))) {}
      if (isFree() && endingOutput && engine.isOutboundDone()) {
        if (closing) {
          socket.expectInput(); // The peer answers our close_notify.
          socket.close();
        } else {
          socket.shutdownOutput();
        }
      }
      if (!closing || !isFree() || !engine.isOutboundDone()) {
        socket.setReading(isFree() && wantsInput());
      }
      if (mayRead) {
        above.onSent(); // What a handshake held back may have gone straight to the socket.
      }
    } catch (SSLException | RuntimeException e) {
      fail(e);
    }
  }

  private boolean isFree() {
    return delegated == null && !owner.hasEnded();
  }

  private boolean wantsInput() {
    // A later handshake must wait for the reader, since data may come in the middle of it.
    return session == null
        ? engine.getHandshakeStatus() == HandshakeStatus.NEED_UNWRAP
        : reading && !closing && !inputEnded;
  }

  /** Returns whether it made progress. */
  private boolean send() throws SSLException {
    HandshakeStatus status = engine.getHandshakeStatus();
    if (status == HandshakeStatus.NEED_TASK) {
      delegate(
          () -> {
            for (Runnable task; (task = engine.getDelegatedTask()) != null; ) {
              task.run();
            }
          });
      return false;
    }
    if (status == HandshakeStatus.NEED_WRAP) {
      return wrap(ByteBuffer.allocate(0)) || engine.getHandshakeStatus() != status;
    }
    if (session == null) {
      return status == HandshakeStatus.NOT_HANDSHAKING && establish();
    }
    if (!outgoing.isEmpty()) {
      return wrap(outgoing.view());
    }
    if (endingOutput && !engine.isOutboundDone()) {
      engine.closeOutbound();
      return wrap(ByteBuffer.allocate(0));
    }
    return false;
  }

  private boolean establish() throws SSLException {
    if (engine.isInboundDone() || engine.isOutboundDone()) {
      throw new SSLHandshakeException("The peer ended the TLS handshake.");
    }
    session = engine.getSession();
    String chosen = engine.getApplicationProtocol();
    applicationProtocol = chosen == null || chosen.isEmpty() ? null : chosen;
    handshakeLimit.cancel();
    loop.enqueue(established);

    return true;
  }

  private boolean wrap(ByteBuffer plain) throws SSLException {
    SSLEngineResult result = engine.wrap(plain, buffers.encrypted.clear());
    if (result.getStatus() == SSLEngineResult.Status.BUFFER_OVERFLOW) {
      buffers.encrypted = grown(buffers.encrypted);
      return true;
    }
    if (result.getStatus() == SSLEngineResult.Status.CLOSED && plain.hasRemaining()) {
      throw new SSLException(
          "The peer closed the TLS connection, so nothing more can be written. Only TLS 1.3 has a half-close.");
    }
    outgoing.drop(result.bytesConsumed());
    unreadAnswers =
        socket.unsentBytes() == 0
            ? 0
            : unreadAnswers + (result.bytesConsumed() == 0 ? result.bytesProduced() : 0);
    if (unreadAnswers > MOST_UNREAD_ANSWERS) {
      throw new SSLException("The peer sends TLS requests, and does not read the answers.");
    }
    socket.write(buffers.encrypted.flip());
    return result.bytesProduced() > 0;
  }

  /** Returns whether it made progress. */
  private boolean receive() throws SSLException {
    if (!wantsInput()) {
      return false;
    }
    // The end is told before we answer it, because that fails if the peer has left.
    if (!incoming.isEmpty()
        && !engine.isInboundDone()
        && unwrap()
        && (!isFree() || !engine.isInboundDone())) {
      return true;
    }
    if (!engine.isInboundDone() && !socket.hasInputEnded()) {
      return false;
    }
    if (session == null) {
      throw new SSLHandshakeException("The peer closed the connection during the TLS handshake.");
    }
    if (!engine.isInboundDone() && !incoming.isEmpty()) {
      throw new SSLException("The peer closed the connection in the middle of a TLS record.");
    }
    inputEnded = true;
    incoming.clear();
    above.onEndOfStream();
    return true;
  }

  private boolean unwrap() throws SSLException {
    SSLEngineResult result = engine.unwrap(incoming.view(), buffers.decrypted.clear());
    if (result.getStatus() == SSLEngineResult.Status.BUFFER_OVERFLOW) {
      buffers.decrypted = grown(buffers.decrypted);
      return true;
    }
    incoming.drop(result.bytesConsumed());
    if (result.bytesProduced() > 0) {
      above.onData(buffers.decrypted.flip());
    }
    return result.bytesConsumed() > 0;
  }

  private ByteBuffer grown(ByteBuffer small) throws SSLException {
    if (small.capacity() > 4 * engine.getSession().getPacketBufferSize()) {
      throw new SSLException("The TLS engine overflows a buffer that is larger than any record.");
    }
    return ByteBuffer.allocate(2 * small.capacity());
  }

  private void delegate(EngineWork work) {
    socket.setReading(false);
    delegated =
        new Offload<>(
            loop,
            () -> {
              work.run();
              return true;
            },
            done -> {
              delegated = null;
              advance(true);
            },
            this::fail);
    delegated.startOrFail(Workers.HANDSHAKING);
  }

  private void fail(Throwable error) {
    try {
      engine.closeOutbound();
      while (!owner.hasEnded() && wrap(ByteBuffer.allocate(0))) {}
    } catch (SSLException | RuntimeException again) {
      // The alert is a courtesy. The first failure is the one to report.
    }
    owner.end(
        error instanceof SSLException ssl ? ssl : new SSLException("TLS failed: " + error, error));
  }

  public void release() {
    handshakeLimit.cancel();
    if (delegated != null) {
      delegated.abandon();
    }
    incoming.clear();
    outgoing.clear();
  }
}
