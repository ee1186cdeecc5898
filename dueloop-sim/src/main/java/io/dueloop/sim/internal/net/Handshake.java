package io.dueloop.sim.internal.net;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.dueloop.sim.internal.events.Event;
import io.dueloop.sim.internal.events.EventQueue;

/** Repeats a request to connect until it is answered, or for about 130 s. */
final class Handshake extends Event {
  private static final long FIRST_WAIT_NANOS = SECONDS.toNanos(1);

  /** Linux's {@code tcp_syn_retries}. */
  private static final int RETRIES = 6;

  /** Linux's {@code tcp_syn_linear_timeouts}, which kernels before 6.5 lack. */
  private static final int LINEAR_RETRIES = 4;

  private final EventQueue events;
  private final Runnable request;
  private final Runnable giveUp;
  private final Backoff backoff;
  private final int retries;

  Handshake(Link link, Runnable request, Runnable giveUp) {
    this.request = request;
    this.giveUp = giveUp;
    events = link.network.events;
    int linear = link.timers.oneIn(2) ? LINEAR_RETRIES : 0;
    retries = RETRIES + linear;
    backoff = new Backoff(link, events.now(), FIRST_WAIT_NANOS, 1 + linear);
  }

  void begin() {
    request.run();
    events.schedule(this, backoff.due());
  }

  @Override
  protected void fire() {
    if (backoff.tries() == retries) {
      giveUp.run();
    } else {
      backoff.advance();
      begin();
    }
  }

  void end() {
    events.cancel(this);
  }
}
