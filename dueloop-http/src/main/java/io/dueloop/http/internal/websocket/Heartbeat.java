package io.dueloop.http.internal.websocket;

import io.dueloop.EventLoop;
import io.dueloop.TimerHandle;
import io.dueloop.internal.util.Nanos;
import java.time.Duration;

/**
 * Times a peer's silence with one timer, which signs of life do not touch. After one period it
 * calls {@code probe}, and after a second {@code expire}.
 */
final class Heartbeat {
  private final EventLoop loop;
  private final Runnable probe;
  private final Runnable expire;
  private final TimerHandle timer;
  private long periodNanos;
  private long silentSince;
  private boolean probed;
  private boolean stopped;

  Heartbeat(EventLoop loop, Duration period, Runnable probe, Runnable expire) {
    this.loop = loop;
    this.probe = probe;
    this.expire = expire;
    periodNanos = Nanos.of(period);
    silentSince = loop.time();
    timer = loop.callAt(deadline(), this::check);
  }

  /** There was a sign of life. */
  void heard() {
    silentSince = loop.time();
    probed = false;
  }

  /** Starts again, and from here on allows a silence of at most this, both periods together. */
  void shorten(Duration silence) {
    periodNanos = Math.min(periodNanos, Nanos.of(silence) / 2);
    heard();
    schedule();
  }

  void stop() {
    stopped = true;
    timer.cancel();
  }

  private long deadline() {
    return Nanos.plus(silentSince, periodNanos);
  }

  private void schedule() {
    if (!stopped) {
      timer.rescheduleAt(deadline());
    }
  }

  private void check() {
    if (deadline() <= loop.time()) {
      Runnable due = probed ? expire : probe;
      silentSince = loop.time();
      probed = true;
      due.run();
    }
    schedule();
  }
}
