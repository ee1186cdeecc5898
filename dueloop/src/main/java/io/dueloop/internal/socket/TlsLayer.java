package io.dueloop.internal.socket;

import io.dueloop.Handle;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.thread.Offload;
import io.dueloop.internal.thread.Workers;
import io.dueloop.internal.util.ByteQueue;
import io.dueloop.internal.util.Fatal;
import io.dueloop.internal.util.StackRoom;
import java.io.IOException;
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
 * <p>What is written waits as plain text, and is encrypted only as fast as the socket takes it.
 *
 * <p>At any time it may be <em>delegating</em>: heavy work runs on another thread, which holds the
 * engine's lock, so the loop leaves the engine alone. Every loop over the engine ends as soon as a
 * call makes no progress.
 */
public final class TlsLayer implements Layer, Layer.Above {
  /** A peer can ask for new keys again and again, and never read our answers. */
  private static final int MOST_UNREAD_ANSWERS = 1 << 20;

  /** How much is encrypted in one go, before the rest of the loop gets its turn. */
  private static final int FAIR_SHARE = 256 << 10;

  /**
   * Records share a write until it is larger than this, as the fifth of 64 KiB of data makes it.
   */
  private static final int BATCH = 65 << 10;

  /** The first byte of an alert's record, before TLS 1.3. */
  private static final byte ALERT = 21;

  private interface EngineWork {
    void run() throws SSLException;
  }

  private final Engine loop;
  private final Owner owner;
  private final Above above;
  private final SocketLayer socket;
  private final SSLEngine engine;
  private final SharedBuffers buffers;
  private final ByteQueue incoming = new ByteQueue();
  private final ByteQueue outgoing = new ByteQueue();
  private final Runnable established;
  private final Handle handshakeLimit;
  private final boolean closeNotifyRequired;
  private @Nullable Offload<Boolean> delegated;
  private @Nullable SSLSession session;
  private @Nullable String applicationProtocol;
  private @Nullable IOException outputFailure;
  private int unreadAnswers;
  private int shareLeft;
  private boolean advanceQueued;
  private boolean released;

  /** Whether the version is 1.3 or later. Before that, a {@code close_notify} ends both ways. */
  private boolean hasHalfClose;

  /** Whether some of the unsent bytes are the application's, and not just those of TLS itself. */
  private boolean sendingData;

  private boolean reading;
  private boolean inputEnded;
  private boolean endingOutput;

  /** Null until it is closing. */
  private @Nullable Ending ending;

  /**
   * Takes the place above the socket. The handshake begins in the next iteration.
   *
   * @param early what was read before the switch
   * @param handshakeLimit the timer to cancel when the handshake is over
   * @param established queued once the handshake has succeeded; a failure ends the connection
   */
  public TlsLayer(
      Engine loop,
      Owner owner,
      Above above,
      SocketLayer socket,
      SSLEngine engine,
      boolean closeNotifyRequired,
      ByteBuffer early,
      Handle handshakeLimit,
      Runnable established) {
    this.loop = loop;
    this.owner = owner;
    this.above = above;
    this.socket = socket;
    this.engine = engine;
    this.closeNotifyRequired = closeNotifyRequired;
    this.handshakeLimit = handshakeLimit;
    this.established = established;
    buffers = SharedBuffers.of(loop);
    sendingData = socket.unsentBytes() > 0;
    incoming.borrowFrom(socket.spares());
    outgoing.borrowFrom(socket.spares());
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
    if (!discardsInput()) {
      incoming.add(data);
      advance(true);
    } else {
      socket.expectInput();
    }
  }

  @Override
  public void onEndOfStream() {
    advance(true);
  }

  @Override
  public void onSent() {
    advance(true);
  }

  /**
   * A peer that has said all and left need not hear a session ticket or a new key. So unless the
   * application's bytes were lost, it learns of the failure only if it writes again, or if the
   * input turns out to be cut short.
   */
  @Override
  public void onOutputFailed(IOException cause) {
    outputFailure = cause;
    outgoing.clear();
    advanceSoon();
    if (sendingData) {
      above.onOutputFailed(cause);
    }
  }

  @Override
  public void write(ByteBuffer data) {
    if (outputFailure != null) {
      data.position(data.limit());
      above.onOutputFailed(outputFailure);
    } else if (data.hasRemaining()) {
      sendingData = true;
      outgoing.add(data);
      advance(false);
    }
  }

  @Override
  public int unsentBytes() {
    return outgoing.size() + socket.unsentBytes();
  }

  @Override
  public void setReading(boolean on) {
    if (on && !reading) {
      advanceSoon();
    }
    reading = on;
  }

  private void advanceSoon() {
    if (!advanceQueued) {
      advanceQueued = true;
      loop.enqueue(
          owner.job(
              () -> {
                advanceQueued = false;
                advance(true);
              }));
    }
  }

  @Override
  public void shutdownOutput() {
    endingOutput = true;
    advance(false);
  }

  @Override
  public void close(Ending how) {
    ending = endingOutput ? Ending.COMPLETE : how;
    if (session == null && outgoing.isEmpty()) {
      release(); // Nothing needs the handshake any more.
      socket.close(Ending.UNCONFIRMED);
    } else {
      shutdownOutput();
    }
  }

  /**
   * Drives the engine as far as it can go. In this order, it:
   *
   * <ol>
   *   <li>sends and receives until neither makes progress, sending first;
   *   <li>shuts or closes the socket, if our last record has been written;
   *   <li>tells the socket whether more input is wanted.
   * </ol>
   *
   * @param mayRead true only in a call straight from the loop, since input uses a shared buffer and
   *     calls the protocol
   */
  private void advance(boolean mayRead) {
    shareLeft = FAIR_SHARE;
    try {
      while (isFree() && (send() || (mayRead && isFree() && receive()))) {}
      sendingData &= unsentBytes() > 0;
      if (isFree() && endingOutput && outgoing.isEmpty() && !owesCloseNotify()) {
        if (ending != null) {
          socket.close(ending);
        } else {
          socket.shutdownOutput();
        }
      }
      if (!released) {
        socket.setReading(discardsInput() || (isFree() && wantsInput()));
      }
      if (mayRead) {
        above.onSent();
      }
    } catch (Throwable error) {
      fail(error);
      Fatal.rethrowIfFatal(error);
    }
  }

  private boolean owesCloseNotify() {
    return endingOutput
        && (ending == null || ending == Ending.COMPLETE)
        && !engine.isOutboundDone();
  }

  private boolean isFree() {
    return delegated == null && !released && !owner.hasEnded();
  }

  /** A peer that is stuck in a write might never read our last bytes. */
  private boolean discardsInput() {
    return ending != null && session != null;
  }

  private boolean wantsInput() {
    // A later handshake must wait for the reader, since data may come in the middle of it.
    return session == null
        ? engine.getHandshakeStatus() == HandshakeStatus.NEED_UNWRAP
        : reading && ending == null && !inputEnded && !alertMustWait();
  }

  /** With no half-close, the engine encrypts nothing once it has seen a {@code close_notify}. */
  private boolean alertMustWait() {
    return !hasHalfClose && !outgoing.isEmpty() && !incoming.isEmpty() && incoming.get(0) == ALERT;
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
      if (session != null && !engine.isInboundDone()) {
        socket.expectLateInput(); // Keys are being renewed, which takes both sides.
      }
      return wrap(ByteBuffer.allocate(0)) || engine.getHandshakeStatus() != status;
    }
    if (session == null) {
      return status == HandshakeStatus.NOT_HANDSHAKING && establish();
    }
    if (!outgoing.isEmpty()) {
      return sendData();
    }
    if (owesCloseNotify()) {
      engine.closeOutbound();
      return wrap(ByteBuffer.allocate(0));
    }
    return false;
  }

  private boolean sendData() throws SSLException {
    if (socket.unsentBytes() > 0) {
      return false;
    }
    if (shareLeft <= 0) {
      advanceSoon();
      return false;
    }
    return wrap(outgoing.view());
  }

  private boolean establish() throws SSLException {
    if (engine.isInboundDone() || engine.isOutboundDone()) {
      throw new SSLHandshakeException("The peer ended the TLS handshake.");
    }
    session = engine.getSession();
    hasHalfClose = !session.getProtocol().matches("SSL.*|TLSv1(\\.[12])?");
    String chosen = engine.getApplicationProtocol();
    applicationProtocol = chosen == null || chosen.isEmpty() ? null : chosen;
    handshakeLimit.cancel();
    loop.enqueue(established);
    return true;
  }

  /** Encrypts a batch of records, and hands them to the socket in one write. */
  private boolean wrap(ByteBuffer plain) throws SSLException {
    ByteBuffer records = buffers.encrypted.clear();
    int batch = buffers.joinsWrites ? BATCH : 0;
    int before = plain.remaining();
    SSLEngineResult result;
    do {
      result = engine.wrap(plain, records);
    } while (plain.hasRemaining() && records.position() <= batch && isRoutine(result));
    if (result.getStatus() == SSLEngineResult.Status.BUFFER_OVERFLOW) {
      buffers.encrypted = grown(records, records.position());
      if (records.position() == 0) {
        return true;
      }
    }
    if (result.getStatus() == SSLEngineResult.Status.CLOSED && plain.hasRemaining()) {
      throw new SSLException(
          "The peer closed the TLS connection, so nothing more can be written. Only TLS 1.3 has a half-close.");
    }
    int consumed = before - plain.remaining();
    int produced = records.position();
    outgoing.drop(consumed);
    shareLeft -= consumed;
    unreadAnswers = socket.unsentBytes() == 0 ? 0 : unreadAnswers + (consumed == 0 ? produced : 0);
    if (unreadAnswers > MOST_UNREAD_ANSWERS) {
      throw new SSLException("The peer sends TLS requests, and does not read the answers.");
    }
    socket.write(records.flip());
    return produced > 0;
  }

  /** Whether the engine has made a record of data, and asks for nothing else. */
  private static boolean isRoutine(SSLEngineResult result) {
    return result.getStatus() == SSLEngineResult.Status.OK
        && result.getHandshakeStatus() == HandshakeStatus.NOT_HANDSHAKING
        && result.bytesConsumed() > 0;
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
    if (!engine.isInboundDone() && outputFailure != null) {
      owner.end(outputFailure);
      return false;
    }
    checkInputIsWhole();
    inputEnded = true;
    incoming.clear();
    above.onEndOfStream();
    return true;
  }

  private void checkInputIsWhole() throws SSLException {
    if (!engine.isInboundDone() && !incoming.isEmpty()) {
      throw new SSLException("The peer closed the connection in the middle of a TLS record.");
    }
    if (!engine.isInboundDone() && closeNotifyRequired) {
      throw new SSLException(
          "The peer closed the connection without a TLS close_notify, so the stream may have been"
              + " cut short. If your protocol marks the end of its data, allow this with"
              + " Tls.withCloseNotifyOptional.");
    }
    if (endingOutput && !hasHalfClose) {
      throw new SSLException(
          "The stream ended after shutdownOutput, and may have been cut short: TLS 1.2 and older have"
              + " no half-close, so the peer drops what it has not sent. Read the reply first, or"
              + " use TLS 1.3.");
    }
  }

  private boolean unwrap() throws SSLException {
    SSLEngineResult result = engine.unwrap(incoming.view(), buffers.decrypted.clear());
    if (result.getStatus() == SSLEngineResult.Status.BUFFER_OVERFLOW) {
      buffers.decrypted = grown(buffers.decrypted, 0);
      return true;
    }
    incoming.drop(result.bytesConsumed());
    if (result.bytesProduced() > 0) {
      above.onData(buffers.decrypted.flip());
    }
    return result.bytesConsumed() > 0;
  }

  private ByteBuffer grown(ByteBuffer small, int used) throws SSLException {
    if (small.capacity() - used > 4 * engine.getSession().getPacketBufferSize()) {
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
    StackRoom.ensure(); // Or else the read or write that led here ends the connection, higher up.
    try {
      // Once there is a session, only the engine's own alert may go. A close_notify would make the
      // stream look complete.
      if (!owner.hasEnded() && (session == null || hasFatalAlert(error))) {
        sendingData = false;
        engine.closeOutbound();
        while (!owner.hasEnded() && wrap(ByteBuffer.allocate(0))) {}
      }
    } catch (SSLException | RuntimeException again) {
      // The alert is a courtesy. The first failure is the one to report.
    } finally {
      owner.end(
          error instanceof SSLException ssl
              ? ssl
              : new SSLException("TLS failed: " + error, error));
    }
  }

  private boolean hasFatalAlert(Throwable error) {
    return error instanceof SSLException
        && engine.isInboundDone()
        && engine.getHandshakeStatus() == HandshakeStatus.NEED_WRAP;
  }

  public void release() {
    released = true;
    handshakeLimit.cancel();
    if (delegated != null) {
      delegated.abandon();
    }
    incoming.clear();
    outgoing.clear();
  }
}
