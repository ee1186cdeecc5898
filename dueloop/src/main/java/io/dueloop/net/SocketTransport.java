package io.dueloop.net;

import static java.time.Duration.ofNanos;
import static java.util.Objects.requireNonNull;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.internal.job.Frames;
import io.dueloop.internal.job.Job;
import io.dueloop.internal.job.Origin;
import io.dueloop.internal.job.Propagation;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.socket.Ending;
import io.dueloop.internal.socket.Handles;
import io.dueloop.internal.socket.Layer;
import io.dueloop.internal.socket.SocketLayer;
import io.dueloop.internal.socket.TlsLayer;
import io.dueloop.internal.util.Fatal;
import io.dueloop.internal.util.Log;
import io.dueloop.internal.util.Require;
import io.dueloop.internal.util.StackRoom;
import io.dueloop.task.Awaitable;
import io.dueloop.task.Promise;
import java.io.IOException;
import java.net.SocketAddress;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * One connection, from its socket to its protocol: the order of the callbacks, and the water marks.
 *
 * <pre>
 * opening --TLS handshake, if any--&gt; connected --close()--&gt; closing --all sent--&gt; ended
 * </pre>
 *
 * <p>An abort or a failure leads from any state straight to the last. Every way there goes through
 * {@link #end}, which sets {@link #closing} too, and tells the protocol in a later callback.
 *
 * <p>A failed write is the exception, because the peer's last bytes may still wait in the kernel.
 * The connection is then <em>draining</em>: it has its {@link #failure} and drops what is written,
 * but delivers input, and ends when that does. If reading is paused, it reads one chunk ahead and
 * keeps it in {@link #held}, so that it waits for the protocol only if there is something to
 * deliver.
 *
 * <p>While it is connected, three flags are independent of each other: {@link #readingPaused} at
 * the protocol's wish, {@link #writingPaused} between the water marks, and {@link #outputShut} for
 * good after a half-close.
 */
final class SocketTransport implements Transport, Layer.Owner {
  final Engine engine;
  final EventLoop loop;
  final NetOptions options;
  final SocketLayer socket;
  final TimeLimits limits;
  private final Protocol protocol;

  /** The protocol, if it is that of a {@link Connection}, which needs to know more than others. */
  final @Nullable StreamProtocol stream;

  /** That of the call of listen or connect, whichever task later reads or writes. */
  private final Executor context;

  final LostOutput lost;
  private final Inbound inbound = new Inbound();
  private final SocketAddress remote;
  private final SocketAddress local;

  /** The peer as the user named it. */
  private final SocketAddress peer;

  private final boolean accepted;
  private final Runnable closeHook = this::loopClosed;
  private final Runnable finishHook = this::finishForLoop;
  private Consumer<@Nullable IOException> onClosed = failure -> {};
  private @Nullable TlsLayer tls;
  private @Nullable Promise<SSLSession> upgrade;
  private @Nullable Handle drainLimit;
  private @Nullable ByteBuffer held;
  private @Nullable Handle closeLimit;
  private @Nullable ByteBuffer delivering;
  private @Nullable IOException failure;

  /**
   * What a write threw half-way. On a full stack no call may succeed, so a {@code catch} first sets
   * this and {@link #closing}. If it then cannot end the connection, {@link #close} does.
   */
  private @Nullable Throwable brokenBy;

  /** Null until this side closes it. */
  private @Nullable Ending ending;

  private boolean closedByLoop;
  private boolean connected;
  private boolean readingPaused;
  private boolean writingPaused;
  private boolean outputShut;
  private boolean closing;
  private boolean ended;

  SocketTransport(
      EventLoop loop,
      SocketChannel channel,
      @Nullable SocketAddress named,
      NetOptions options,
      Function<SocketTransport, Protocol> protocols)
      throws IOException {
    this.engine = Engine.of(loop);
    this.loop = loop;
    this.context = engine.propagation.capture();
    this.options = options;
    remote = channel.getRemoteAddress();
    local = channel.getLocalAddress();
    accepted = named == null;
    peer = named != null ? named : remote;
    socket = new SocketLayer(loop, this, channel, inbound);
    limits = new TimeLimits(this, socket);
    protocol = Require.given(protocols.apply(this), "protocol");
    stream = protocol instanceof StreamProtocol own ? own : null;
    lost = new LostOutput(this, stream != null && !accepted);
  }

  /**
   * Shakes hands if there is TLS, and then tells the protocol.
   *
   * @param wanted asked just before that; if it says no, the connection is aborted
   * @param onClosed told at the end, even if the protocol never was
   */
  void open(BooleanSupplier wanted, Consumer<@Nullable IOException> onClosed) {
    Tls settings = options.values.tls;
    try {
      engine.addCloseHook(closeHook);
      engine.pending.addOutput(finishHook);
      limits.start();
      if (settings != null) {
        beginTls(settings, ByteBuffer.allocate(0), () -> fireConnected(wanted));
      }
    } catch (Throwable error) {
      end(null);
      throw error;
    }
    this.onClosed = onClosed;
    if (settings == null) {
      fireConnected(wanted);
    }
  }

  private void beginTls(Tls settings, ByteBuffer early, Runnable established) {
    SSLEngine ssl = settings.newEngine(peer);
    tls =
        new TlsLayer(
            engine,
            this,
            inbound,
            socket,
            ssl,
            settings.isCloseNotifyRequired(),
            early,
            limits.limitHandshake(),
            job(established));
  }

  private void fireConnected(BooleanSupplier wanted) {
    if (closing || !wanted.getAsBoolean()) {
      abort();
      return;
    }
    connected = true;
    callProtocol(Protocol::connected);
    updateReading();
  }

  private void updateReading() {
    if (connected && !closing) {
      top().setReading(held == null && (!readingPaused || failure != null));
    }
  }

  private Layer top() {
    return tls != null ? tls : socket;
  }

  @Override
  public void write(ByteBuffer data) {
    engine.check("write");
    Require.given(data, "data");
    if (outputShut && !isClosing()) {
      throw new IllegalStateException(
          "write was called after shutdownOutput. Write everything first.");
    }
    if (!closing && unsentBytes() - options.values.highWaterMark > options.values.unsentLimit) {
      end(
          new SocketException(
              remote
                  + " is not reading, and "
                  + unsentBytes()
                  + " bytes are unsent. Heed Protocol.pauseWriting, or see NetOptions.withUnsentLimit."));
    }
    send(data);
  }

  /** As {@link #write}, for a caller that heeds the pause and so needs no limit. */
  void send(ByteBuffer data) {
    if (isClosing()) {
      data.position(data.limit());
      return;
    }
    try {
      top().write(data);
    } catch (Throwable error) {
      // Such as a full heap. Some of the bytes may have gone, so no later write may follow them.
      brokenBy = error;
      closing = true;
      abortAfter(error);
      throw error;
    }
    limits.wrote();
    if (!writingPaused && unsentBytes() > options.values.highWaterMark) {
      writingPaused = true;
      context.execute(() -> callProtocol(Protocol::pauseWriting));
    }
  }

  boolean hasTls() {
    return tls != null;
  }

  /** Fails now, for a caller who is told that only a part was sent. */
  void cutShort(IOException cause) {
    lost.seen();
    end(cause, true);
  }

  @Override
  public int unsentBytes() {
    return top().unsentBytes();
  }

  @Override
  public void pauseReading() {
    setReadingPaused(true);
  }

  @Override
  public void resumeReading() {
    setReadingPaused(false);
  }

  private void abortAfter(Throwable error) {
    StackRoom.ensure();
    cutShort(new IOException("A write failed with " + error, error));
  }

  private void setReadingPaused(boolean paused) {
    engine.check(paused ? "pauseReading" : "resumeReading");
    readingPaused = paused;
    if (!paused && held != null) {
      engine.enqueue(job(inbound::deliverHeld));
    }
    updateReading();
  }

  @Override
  public void shutdownOutput() {
    engine.check("shutdownOutput");
    if (!outputShut && !isClosing()) {
      outputShut = true;
      top().shutdownOutput();
    }
  }

  @Override
  public Awaitable<SSLSession> startTls(Tls settings) {
    return startTls(settings, delivering != null ? delivering : ByteBuffer.allocate(0));
  }

  Awaitable<SSLSession> startTls(Tls settings, ByteBuffer early) {
    engine.checkMaySchedule("startTls");
    if (tls != null) {
      throw new IllegalStateException(
          "This connection has TLS already. Call startTls once, on a plain one.");
    }
    Promise<SSLSession> done = new Promise<>(loop);
    if (outputShut && !isClosing()) {
      end(new SocketException("startTls was called after shutdownOutput. Switch to TLS first."));
    }
    if (isClosing()) {
      done.fail(failureOrClosed());
      return done;
    }
    beginTls(
        Require.given(settings, "tls"),
        early,
        () -> {
          if (done.complete(requireNonNull(tlsSession()))) {
            updateReading();
          }
        });
    upgrade = done;
    done.onDone(
        () -> {
          if (done.isCancelled()) {
            abort();
          }
        });
    return done;
  }

  @Override
  public void close() {
    engine.check("close");
    close(Ending.COMPLETE);
  }

  /**
   * Stops reads and writes now, but ends the stream only in the next iteration. Until then, {@link
   * #close(Ending)} may choose another ending.
   */
  void closeSoon(Ending how) {
    if (!closing && ending == null) {
      stopUse();
      closing = true;
      engine.enqueue(job(() -> close(how)));
    }
  }

  private void stopUse() {
    if (brokenBy != null) {
      abortAfter(brokenBy);
    }
    if (stream != null) {
      stream.beforeClose();
    }
  }

  void close(Ending how) {
    if (ending != null) {
      return;
    }
    stopUse();
    ending = how;
    if (ended) {
      lost.reportIfUnseen();
    } else if (!connected || failure != null) {
      end(null);
    } else {
      startClosing(how);
    }
  }

  private void startClosing(Ending how) {
    closing = true;
    top().close(how);
    if (loop.isClosed()) {
      loopClosed();
    } else if (!ended) {
      closeLimit = limits.limitClosing(how, this::closeLimitReached);
      engine.pending.addCloseBlocker(1);
    }
  }

  @Override
  public void abort() {
    engine.check("abort");
    lost.seen();
    end(null, true);
  }

  /** The peer may still be there, so a reset tells it that the stream is not whole. */
  private void closeLimitReached() {
    if (ending == Ending.CUT_SHORT && !outputShut) {
      abort();
    } else {
      IOException cause = lost.giveUp(limits::closeTimedOut);
      end(cause, cause != null);
    }
  }

  /** The closing loop's tasks have ended. What the peer may not have yet gets time to leave. */
  private void finishForLoop() {
    if (stream != null) {
      stream.output.push();
    }
    if (connected && !isClosing() && (unsentBytes() > 0 || socket.hasSentMuch())) {
      closedByLoop = true;
      close(Ending.UNCONFIRMED);
    }
  }

  /** With no reset, so that the kernel delivers what it holds even after the process has ended. */
  private void loopClosed() {
    if (ending == Ending.CUT_SHORT && !outputShut) {
      abort();
    }
    if (connected && !ended) {
      if (stream != null) {
        stream.output.push();
      }
      closing = true;
      socket.flushAtLast();
    }
    if (!ended) {
      closedByLoop |= ending == null;
      end(connected ? lost.giveUp(SocketTransport::graceEnded) : null, false);
    }
  }

  private static IOException graceEnded(String loss) {
    return new SocketException(
        loss
            + " The connection's loop was closed first. Wait for the connection's closed(), or give"
            + " the loop a longer shutdownGrace.");
  }

  @Override
  public void end(@Nullable IOException cause) {
    boolean dropsOutput = connected && unsentBytes() > 0;
    if (cause != null && !ended && (dropsOutput || socket.isPeerBehind())) {
      lost.dropped(cause);
    }
    boolean cutsReply = cause != null && stream != null && stream.replying && !outputShut;
    end(cause, dropsOutput || cutsReply); // A stream that is cut short must not look complete.
  }

  private void end(@Nullable IOException cause, boolean reset) {
    if (ended) {
      return;
    }
    ended = true;
    closing = true;
    held = null;
    if (failure == null || cause instanceof SSLException) {
      failure = cause; // The peer's alert says more than the write that failed because of it.
    }
    if (failure == null && closedByLoop) {
      failure = new SocketException("The connection's loop was closed.");
    }
    socket.release(reset);
    if (tls != null) {
      tls.release();
    }
    limits.stop();
    Handles.cancelAll(closeLimit, drainLimit);
    engine.pending.addCloseBlocker(closeLimit == null ? 0 : -1);
    engine.removeCloseHook(closeHook);
    engine.pending.removeOutput(finishHook);
    engine.enqueue(job(this::fireClosed));
    if (ending != null) {
      lost.reportIfUnseen();
    }
  }

  private void fireClosed() {
    if (upgrade != null && upgrade.fail(failureOrClosed())) {
      upgrade.exceptionNow(); // The protocol is told, so nobody has to look at this too.
    }
    try {
      if (connected) {
        callProtocol((listener, transport) -> listener.closed(transport, failure));
      } else if (accepted && failure != null && failure.getCause() instanceof Error error) {
        // Such as from a key manager. No peer is to blame, and no caller is there to be told.
        engine.report("The TLS handshake failed on " + this, error, null);
      }
    } finally {
      onClosed.accept(failure);
    }
  }

  @Override
  public boolean hasEnded() {
    return ended;
  }

  @Override
  public boolean wasAccepted() {
    return accepted;
  }

  @Nullable IOException failure() {
    return failure;
  }

  /** For a caller who shows it to the user. */
  IOException failureOrClosed() {
    if (failure != null) {
      lost.seen();
    }
    return failure != null
        ? failure
        : new SocketException("The connection to " + remote + " is closed.");
  }

  @Override
  public Runnable job(Runnable work) {
    return new Job() {
      @Override
      public void run() {
        context.execute(work);
      }

      @Override
      public boolean isInternal() {
        return runsNoUserCode();
      }

      @Override
      public String label() {
        return SocketTransport.this.toString();
      }
    };
  }

  /**
   * Connecting may spawn a handler, a handshake calls the user's key and trust managers, and
   * closing may tell the exception handler of lost bytes.
   */
  private boolean runsNoUserCode() {
    return stream != null
        && connected
        && !(closing && lost.isAtStake())
        && engine.propagation == Propagation.NONE
        && (tls == null || tls.session() != null);
  }

  private void callProtocol(BiConsumer<Protocol, Transport> callback) {
    try {
      callback.accept(protocol, this);
    } catch (Throwable error) {
      protocolThrew(error);
    }
  }

  private void protocolThrew(Throwable error) {
    StackRoom.ensure(); // This may be within a task's write.
    end(new IOException("The protocol threw " + error, error), true);
    Fatal.rethrowIfFatal(error);
    engine.report("Uncaught exception in " + this, error, null);
  }

  @Override
  public boolean isClosing() {
    return closing || failure != null;
  }

  /** Whether the protocol will get no more input. While it drains, a connection still delivers. */
  boolean hasStoppedReading() {
    return closing;
  }

  @Override
  public SocketAddress remoteAddress() {
    return remote;
  }

  @Override
  public SocketAddress localAddress() {
    return local;
  }

  @Override
  public @Nullable SSLSession tlsSession() {
    return tls == null ? null : tls.session();
  }

  @Override
  public @Nullable String applicationProtocol() {
    return tls == null ? null : tls.applicationProtocol();
  }

  @Override
  public String toString() {
    String connection = "the connection to " + Log.quote(String.valueOf(remote));
    return Frames.isOurs(protocol.getClass().getName())
        ? connection
        : Origin.nameOf(protocol.getClass()) + " on " + connection;
  }

  private final class Inbound implements Layer.Above {
    private boolean toldOfEnd;

    @Override
    public void onData(ByteBuffer data) {
      if (closing) {
        return;
      }
      if (readingPaused && failure != null) {
        held = ByteBuffer.allocate(data.remaining()).put(data).flip();
        updateReading();
        return;
      }
      delivering = data;
      try {
        protocol.received(SocketTransport.this, data);
      } catch (Throwable error) {
        protocolThrew(error);
      } finally {
        delivering = null;
      }
    }

    void deliverHeld() {
      ByteBuffer data = held;
      if (data != null && !readingPaused) {
        held = null;
        onData(data);
        updateReading();
      }
    }

    @Override
    public void onOutputFailed(IOException cause) {
      lost.dropped(cause);
      if (closing || toldOfEnd || loop.isClosed()) {
        end(cause);
      } else if (failure == null) {
        failure = cause;
        drainLimit = loop.callLater(ofNanos(options.values.closeNanos), job(() -> end(cause)));
        engine.enqueue(job(this::onSent)); // A protocol may have paused reading until then.
        if (stream != null) {
          stream.onDraining();
        }
        updateReading();
      }
    }

    @Override
    public void onEndOfStream() {
      if (failure != null) {
        end(failure); // The kernel tells of a reset once, so after the write it looks like an end.
      } else if (!closing && !toldOfEnd) {
        toldOfEnd = true;
        callProtocol(Protocol::endOfStream);
      }
    }

    @Override
    public void onSent() {
      if (writingPaused && !closing && unsentBytes() <= options.values.highWaterMark / 4) {
        writingPaused = false;
        callProtocol(Protocol::resumeWriting);
      }
      if (stream != null) {
        stream.output.onSent();
      }
    }
  }
}
