package io.dueloop.net;

import static java.time.Duration.ofNanos;
import static java.util.Objects.requireNonNull;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.TimerHandle;
import io.dueloop.internal.LoopAccess;
import io.dueloop.internal.job.Frames;
import io.dueloop.internal.job.Job;
import io.dueloop.internal.job.Origin;
import io.dueloop.internal.socket.Handles;
import io.dueloop.internal.socket.Layer;
import io.dueloop.internal.socket.SocketLayer;
import io.dueloop.internal.socket.TlsLayer;
import io.dueloop.internal.util.Fatal;
import io.dueloop.internal.util.Log;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.Require;
import io.dueloop.task.Awaitable;
import io.dueloop.task.Promise;
import java.io.IOException;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * One connection, from its socket to its protocol: the order of the callbacks, the water marks and
 * the time limits.
 *
 * <pre>
 * opening --TLS handshake, if any--&gt; connected --close()--&gt; closing --all sent--&gt; ended
 * </pre>
 *
 * <p>An abort or a failure leads from any state straight to the last. Every way there goes through
 * {@link #end}, which sets {@link #closing} too, and tells the protocol in a later callback.
 *
 * <p>While it is connected, three flags are independent of each other: {@link #readingPaused} at
 * the protocol's wish, {@link #writingPaused} between the water marks, and {@link #outputShut} for
 * good after a half-close.
 */
final class SocketTransport implements Transport, Layer.Owner {
  final LoopAccess access;
  final EventLoop loop;
  final NetOptions options;
  private final Protocol protocol;
  private final SocketLayer socket;
  private final Inbound inbound = new Inbound();
  private final SocketAddress remote;
  private final SocketAddress local;

  /** The peer as the user named it. */
  private final SocketAddress peer;

  private final Runnable closeHook = this::loopClosed;
  private Consumer<@Nullable IOException> onClosed = failure -> {};
  private @Nullable TlsLayer tls;
  private @Nullable Promise<SSLSession> upgrade;
  private @Nullable TimerHandle idleLimit;
  private @Nullable Handle closeLimit;
  private @Nullable ByteBuffer delivering;
  private @Nullable IOException failure;
  private long lastActive;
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
      Protocol protocol)
      throws IOException {
    this.access = LoopAccess.of(loop);
    this.loop = loop;
    this.options = options;
    this.protocol = Require.given(protocol, "protocol");
    remote = channel.getRemoteAddress();
    local = channel.getLocalAddress();
    peer = named != null ? named : remote;
    socket = new SocketLayer(loop, this, channel, inbound);
  }

  /**
   * Shakes hands if there is TLS, and then tells the protocol.
   *
   * @param wanted asked just before that; if it says no, the connection is aborted
   * @param onClosed told at the end, even if the protocol never was
   */
  void open(BooleanSupplier wanted, Consumer<@Nullable IOException> onClosed) {
    Tls settings = options.values.tls;
    SSLEngine engine = settings == null ? null : settings.newEngine(peer);
    this.onClosed = onClosed;
    access.addCloseHook(closeHook);
    if (options.values.idleNanos != Nanos.NEVER) {
      lastActive = loop.time();
      idleLimit = loop.callLater(ofNanos(options.values.idleNanos), job(this::checkIdle));
    }
    if (engine == null) {
      fireConnected(wanted);
    } else {
      beginTls(engine, ByteBuffer.allocate(0), () -> fireConnected(wanted));
    }
  }

  private void beginTls(SSLEngine engine, ByteBuffer early, Runnable established) {
    Handle limit =
        failAfter(options.values.handshakeNanos, "The TLS handshake", "withHandshakeTimeout");
    tls = new TlsLayer(access, this, inbound, socket, engine, early, limit, job(established));
  }

  private void fireConnected(BooleanSupplier wanted) {
    if (closing || !wanted.getAsBoolean()) {
      abort();
      return;
    }
    connected = true;
    callProtocol(Protocol::connected);
    if (!closing) {
      top().setReading(!readingPaused);
    }
  }

  private Layer top() {
    return tls != null ? tls : socket;
  }

  @Override
  public void write(ByteBuffer data) {
    access.check("write");
    Require.given(data, "data");
    if (outputShut && !closing) {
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
    if (closing) {
      data.position(data.limit());
      return;
    }
    top().write(data);
    if (!writingPaused && unsentBytes() > options.values.highWaterMark) {
      writingPaused = true;
      callProtocol(Protocol::pauseWriting);
    }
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

  private void setReadingPaused(boolean paused) {
    access.check(paused ? "pauseReading" : "resumeReading");
    readingPaused = paused;
    if (!closing) {
      top().setReading(!paused);
    }
  }

  @Override
  public void shutdownOutput() {
    access.check("shutdownOutput");
    if (!outputShut && !closing) {
      outputShut = true;
      top().shutdownOutput();
    }
  }

  @Override
  public Awaitable<SSLSession> startTls(Tls settings) {
    return startTls(settings, delivering != null ? delivering : ByteBuffer.allocate(0));
  }

  Awaitable<SSLSession> startTls(Tls settings, ByteBuffer early) {
    access.checkMaySchedule("startTls");
    if (tls != null) {
      throw new IllegalStateException(
          "This connection has TLS already. Call startTls once, on a plain one.");
    }
    Promise<SSLSession> done = new Promise<>(loop);
    if (closing) {
      done.fail(failureOrClosed());
      return done;
    }
    beginTls(
        Require.given(settings, "tls").newEngine(peer),
        early,
        () -> {
          if (done.complete(requireNonNull(tlsSession())) && !closing) {
            top().setReading(!readingPaused);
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

  /** The peer may be in the middle of sending, so closing must linger. */
  void expectInput() {
    socket.expectInput();
  }

  @Override
  public void close() {
    access.check("close");
    if (closing) {
      return;
    }
    if (!connected) {
      end(null);
      return;
    }
    closing = true;
    top().close();
    if (loop.isClosed()) {
      loopClosed();
    } else if (!ended) {
      closeLimit =
          loop.callLater(
              ofNanos(options.values.closeNanos),
              job(
                  () ->
                      end(
                          unsentBytes() == 0
                              ? null
                              : timedOut(
                                  "Sending the last bytes",
                                  options.values.closeNanos,
                                  "withCloseTimeout"))));
      access.pending().addCloseBlocker(1);
    }
  }

  @Override
  public void abort() {
    access.check("abort");
    end(null, true);
  }

  private void loopClosed() {
    end(new SocketException("The connection's loop was closed."));
  }

  @Override
  public void end(@Nullable IOException cause) {
    end(cause, false);
  }

  private void end(@Nullable IOException cause, boolean reset) {
    if (ended) {
      return;
    }
    ended = true;
    closing = true;
    failure = cause;
    socket.release(reset);
    if (tls != null) {
      tls.release();
    }
    Handles.cancelAll(idleLimit, closeLimit);
    access.pending().addCloseBlocker(closeLimit == null ? 0 : -1);
    access.removeCloseHook(closeHook);
    access.enqueue(job(this::fireClosed));
  }

  private void fireClosed() {
    if (upgrade != null && upgrade.fail(failureOrClosed())) {
      upgrade.exceptionNow(); // The protocol is told, so nobody has to look at this too.
    }
    if (connected) {
      callProtocol((listener, transport) -> listener.closed(transport, failure));
    }
    onClosed.accept(failure);
  }

  @Override
  public boolean hasEnded() {
    return ended;
  }

  @Nullable IOException failure() {
    return failure;
  }

  IOException failureOrClosed() {
    return failure != null
        ? failure
        : new SocketException("The connection to " + remote + " is closed.");
  }

  @Override
  public void touch() {
    if (idleLimit != null) {
      lastActive = loop.time();
    }
  }

  private void checkIdle() {
    long deadline = Nanos.plus(lastActive, options.values.idleNanos);
    if (deadline > loop.time()) {
      requireNonNull(idleLimit).rescheduleAt(deadline);
    } else {
      end(timedOut("Silence", options.values.idleNanos, "withIdleTimeout"));
    }
  }

  private Handle failAfter(long nanos, String what, String setting) {
    return loop.callLater(ofNanos(nanos), job(() -> end(timedOut(what, nanos, setting))));
  }

  private IOException timedOut(String what, long nanos, String setting) {
    return new SocketTimeoutException(
        what
            + " on the connection to "
            + remote
            + " lasted "
            + Nanos.text(nanos)
            + ", which is the limit of NetOptions."
            + setting
            + ".");
  }

  @Override
  public Runnable job(Runnable work) {
    return new Job() {
      @Override
      public void run() {
        work.run();
      }

      @Override
      public String label() {
        return SocketTransport.this.toString();
      }
    };
  }

  private void callProtocol(BiConsumer<Protocol, Transport> callback) {
    try {
      callback.accept(protocol, this);
    } catch (Throwable error) {
      protocolThrew(error);
    }
  }

  private void protocolThrew(Throwable error) {
    end(new IOException("The protocol threw " + error, error), true);
    Fatal.rethrowIfFatal(error);
    access.report("Uncaught exception in " + this, error, null);
  }

  @Override
  public boolean isClosing() {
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
      delivering = data;
      try {
        protocol.received(SocketTransport.this, data);
      } catch (Throwable error) {
        protocolThrew(error);
      } finally {
        delivering = null;
      }
    }

    @Override
    public void onEndOfStream() {
      if (!closing && !toldOfEnd) {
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
    }
  }
}
