package io.dueloop.net;

import static java.time.Duration.ofNanos;
import static java.util.Objects.requireNonNull;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.TimerHandle;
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
  /** How often in each idle period a full socket is tried, to see whether the peer is reading. */
  private static final int PROBES = 4;

  /** A timer that is later than this was held up by the loop. */
  private static final long HELD_UP_NANOS = 50 * Nanos.MILLI;

  private final SocketTransport transport;
  private final SocketLayer socket;
  private final EventLoop loop;
  private final NetOptions.Values options;
  private @Nullable TimerHandle idle;
  private long lastActive;
  private boolean probing;

  /** How many limits need {@link #lastActive}. With none, no read or write looks at the clock. */
  private int watchers;

  TimeLimits(SocketTransport transport, SocketLayer socket) {
    this.transport = transport;
    this.socket = socket;
    loop = transport.loop;
    options = transport.options.values;
  }

  void start() {
    if (options.idleNanos != Nanos.NEVER) {
      watchers++;
      touch();
      idle = loop.callLater(ofNanos(options.idleNanos), transport.job(this::checkIdle));
    }
  }

  void stop() {
    Handles.cancelAll(idle);
    idle = null;
  }

  /** Bytes have moved. */
  void touch() {
    if (watchers > 0) {
      lastActive = loop.time();
    }
  }

  void wrote() {
    if (idle != null && !probing && transport.unsentBytes() > 0 && !loop.isClosed()) {
      scheduleIdleCheck();
    }
  }

  private long idleDeadline() {
    return Nanos.plus(lastActive, options.idleNanos);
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
    if (idle == null || (transport.isClosing() && transport.unsentBytes() == 0)) {
      return; // It has ended, or will within the limit on closing.
    }
    if (idleDeadline() > loop.time()) {
      scheduleIdleCheck();
    } else {
      transport.end(timedOut("Silence", options.idleNanos, "withIdleTimeout"));
    }
  }

  Handle limitHandshake() {
    long nanos = options.handshakeNanos;
    return new Limit(
        nanos, () -> transport.end(timedOut("The TLS handshake", nanos, "withHandshakeTimeout")));
  }

  Handle limitClosing() {
    long nanos = options.closeNanos;
    return new Limit(
        nanos,
        () ->
            transport.end(
                transport.unsentBytes() == 0
                    ? null
                    : timedOut("Sending the last bytes", nanos, "withCloseTimeout")));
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

  /**
   * A limit on an exchange of several steps. If the loop was held up past the deadline, and bytes
   * moved as soon as it came back, the limit starts again. It does so only once.
   */
  private final class Limit implements Handle {
    private final long nanos;
    private final long deadline;
    private final Runnable expired;
    private Handle timer;
    private boolean cancelled;

    Limit(long nanos, Runnable expired) {
      this.nanos = nanos;
      this.expired = expired;
      deadline = Nanos.plus(loop.time(), nanos);
      timer = loop.callLater(ofNanos(nanos), transport.job(this::due));
      watchers++;
    }

    private void due() {
      if (lastActive - HELD_UP_NANOS > deadline) {
        timer = loop.callLater(ofNanos(nanos), transport.job(expired));
      } else {
        expired.run();
      }
    }

    @Override
    public boolean cancel() {
      if (cancelled) {
        return false;
      }
      cancelled = true;
      watchers--;
      return timer.cancel();
    }

    @Override
    public boolean isCancelled() {
      return cancelled;
    }
  }
}
