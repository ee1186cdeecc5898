package io.dueloop.net;

import static java.time.Duration.ofNanos;
import static java.util.Objects.requireNonNull;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.TimerHandle;
import io.dueloop.internal.socket.Ending;
import io.dueloop.internal.socket.Handles;
import io.dueloop.internal.socket.SocketLayer;
import io.dueloop.internal.util.Nanos;
import java.io.IOException;
import java.net.SocketTimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The limits on one connection's silence, TLS handshake and closing. They are there to catch a peer
 * that holds things up, so none of them ends a connection whose bytes only waited for the loop.
 */
final class TimeLimits {
  /**
   * How often in each period of a limit a full socket is tried, to see whether the peer is reading.
   */
  private static final int PROBES = 4;

  /** A timer that is later than this was held up by the loop. */
  private static final long HELD_UP_NANOS = 50 * Nanos.MILLI;

  /**
   * Bytes cannot be seen leaving the kernel. While it holds some, input shows that the peer is
   * alive and extends the limit on closing, up to this multiple.
   */
  private static final int MOST_CLOSE_PERIODS = 10;

  /** The limit on closing for a stream that was cut short, whose last bytes are worth little. */
  private static final long CUT_SHORT_NANOS = Nanos.SECOND;

  private final SocketTransport transport;
  private final SocketLayer socket;
  private final EventLoop loop;
  private final NetOptions.Values options;
  private @Nullable TimerHandle idle;
  private long started;
  private boolean probing;

  TimeLimits(SocketTransport transport, SocketLayer socket) {
    this.transport = transport;
    this.socket = socket;
    loop = transport.loop;
    options = transport.options.values;
  }

  void start() {
    if (options.idleNanos != Nanos.NEVER) {
      started = loop.time();
      idle = loop.callLater(ofNanos(options.idleNanos), transport.job(this::checkIdle));
    }
  }

  void stop() {
    Handles.cancelAll(idle);
    idle = null;
  }

  void wrote() {
    if (idle != null && !probing && transport.unsentBytes() > 0 && !loop.isClosed()) {
      scheduleIdleCheck();
    }
  }

  private long idleDeadline() {
    return Nanos.plus(Math.max(started, socket.lastActive()), options.idleNanos);
  }

  private void scheduleIdleCheck() {
    probing = transport.unsentBytes() > 0;
    long nextProbe = Nanos.plus(loop.time(), options.idleNanos / PROBES + 1);
    requireNonNull(idle)
        .rescheduleAt(probing ? Math.min(nextProbe, idleDeadline()) : idleDeadline());
  }

  private void checkIdle() {
    if (probing || idleDeadline() <= loop.time()) {
      socket.probe();
    }
    if (idle == null || transport.hasStoppedReading() || transport.failure() != null) {
      return; // It has ended, or will within the limit on closing.
    }
    if (idleDeadline() > loop.time()) {
      scheduleIdleCheck();
    } else {
      transport.end(timedOut("Silence", options.idleNanos, "withIdleTimeout"));
    }
  }

  Handle limitHandshake() {
    return new HandshakeLimit();
  }

  Handle limitClosing(Ending ending, Runnable expired) {
    return new CloseLimit(
        ending == Ending.CUT_SHORT ? Math.min(options.closeNanos, CUT_SHORT_NANOS) : closeNanos(),
        expired);
  }

  /** A peer that may not idle may not do so while it is sent the last bytes, either. */
  private long closeNanos() {
    return transport.unsentBytes() > 0
        ? Math.min(options.closeNanos, options.idleNanos)
        : options.closeNanos;
  }

  IOException closeTimedOut(String loss) {
    boolean idled = closeNanos() < options.closeNanos;
    return new SocketTimeoutException(
        loss
            + " The peer took none for "
            + Nanos.text(closeNanos())
            + ", which is the limit of NetOptions."
            + (idled ? "withIdleTimeout." : "withCloseTimeout."));
  }

  private IOException timedOut(String what, long nanos, String setting) {
    return new SocketTimeoutException(
        what
            + " on the connection to "
            + transport.remoteAddress()
            + " lasted "
            + Nanos.text(nanos)
            + ", which is the limit of NetOptions."
            + setting
            + ".");
  }

  /** A timer that may set itself again when it is due. */
  private abstract class Limit implements Handle {
    private @Nullable Handle timer;
    private boolean cancelled;

    final void checkAt(long time, Runnable check) {
      if (!cancelled) {
        timer = loop.callAt(time, transport.job(check));
      }
    }

    @Override
    public final boolean cancel() {
      cancelled = true;
      return timer != null && timer.cancel();
    }

    @Override
    public final boolean isCancelled() {
      return cancelled;
    }
  }

  /**
   * If the loop was held up past the deadline, and bytes moved as soon as it came back, this limit
   * starts again. It does so only once.
   */
  private final class HandshakeLimit extends Limit {
    private final long deadline = Nanos.plus(loop.time(), options.handshakeNanos);

    HandshakeLimit() {
      checkAt(deadline, this::due);
    }

    private void due() {
      if (socket.lastActive() > Nanos.plus(deadline, HELD_UP_NANOS)) {
        checkAt(Nanos.plus(loop.time(), options.handshakeNanos), this::expire);
      } else {
        expire();
      }
    }

    private void expire() {
      transport.end(timedOut("The TLS handshake", options.handshakeNanos, "withHandshakeTimeout"));
    }
  }

  /** Counts the time in which the peer has taken nothing. */
  private final class CloseLimit extends Limit {
    private final long began = loop.time();
    private final long nanos;
    private final Runnable expired;

    CloseLimit(long nanos, Runnable expired) {
      this.nanos = nanos;
      this.expired = expired;
      checkLater();
    }

    private long deadline() {
      long progress = Math.max(began, socket.lastSent());
      long deadline = Nanos.plus(progress, nanos);
      if (socket.kernelHoldsOutput() && nanos < Nanos.NEVER / MOST_CLOSE_PERIODS) {
        long lastPeriod = Nanos.plus(progress, (MOST_CLOSE_PERIODS - 1) * nanos);
        return Math.max(
            deadline, Nanos.plus(Math.min(socket.lastUnwantedInput(), lastPeriod), nanos));
      }
      return deadline;
    }

    private void checkLater() {
      long nextProbe = Nanos.plus(loop.time(), Math.min(nanos / PROBES + 1, Nanos.SECOND));
      boolean probes = transport.unsentBytes() > 0 && nanos != Nanos.NEVER;
      checkAt(probes ? Math.min(nextProbe, deadline()) : deadline(), this::check);
    }

    private void check() {
      socket.probe();
      if (deadline() > loop.time()) {
        checkLater();
      } else if (!isCancelled()) {
        expired.run();
      }
    }
  }
}
