package io.dueloop.sim.internal.net;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.dueloop.sim.internal.events.Event;
import io.dueloop.sim.internal.events.EventQueue;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;

/**
 * How an endpoint with nothing in flight asks after its peer: window probes while it has bytes that
 * the peer has no room for, and keep-alive probes otherwise.
 *
 * <p>A probe that is sure to be answered, and to bring no news, is not simulated. So a healthy idle
 * connection has no event, and neither prolongs a run nor hides a deadlock. Once there is doubt,
 * the probes go on from where their schedule would have been.
 */
final class Probes extends Event {
  /** Linux's {@code tcp_retries2}. */
  private static final int MOST_WINDOW_PROBES = 15;

  private final TcpEndpoint owner;
  private final Sender sender;
  private final Link link;
  private final EventQueue events;
  private @Nullable Backoff windowBackoff;
  private long lastHeard;
  private long lastProbe;
  private int unanswered;

  Probes(TcpEndpoint owner, Sender sender, Link link) {
    this.owner = owner;
    this.sender = sender;
    this.link = link;
    events = link.network.events;
    lastHeard = events.now();
  }

  /** Something has come from the peer. */
  void heard() {
    lastHeard = events.now();
    unanswered = 0;
    review();
  }

  /** Sets or cancels the timer. To be called after any change that could raise or end a doubt. */
  void review() {
    if (sender.isBehindFullWindow()) {
      if (isInDoubt() || sender.hasMissedAWindowUpdate() || owner.isClosed()) {
        events.schedule(this, windowBackoff().due());
        return;
      }
    } else if (isInDoubt() && keepsAlive()) {
      events.schedule(this, nextKeepAlive());
      return;
    }
    events.cancel(this);
  }

  private boolean isInDoubt() {
    return unanswered > 0 || owner.hasLostItsPeer() || link.mayLoseEitherWay();
  }

  private boolean keepsAlive() {
    return owner.isOpen()
        && sender.isIdle()
        && owner.options().get(StandardSocketOptions.SO_KEEPALIVE);
  }

  private Backoff windowBackoff() {
    if (windowBackoff == null || windowBackoff.start() != sender.lastSent()) {
      windowBackoff = Backoff.ofConnection(link, sender.lastSent(), 1);
    }
    while (windowBackoff.due() < events.now()) {
      windowBackoff.advance();
    }
    return windowBackoff;
  }

  private long nextKeepAlive() {
    long interval = nanos(ExtendedSocketOptions.TCP_KEEPINTERVAL);
    if (unanswered > 0) {
      return lastProbe + interval;
    }
    long idle = nanos(ExtendedSocketOptions.TCP_KEEPIDLE);
    long first = lastHeard + idle;
    long now = events.now();
    return first >= now ? first : now + Math.floorMod(first - now, Math.max(idle, interval));
  }

  private long nanos(SocketOption<Integer> seconds) {
    return SECONDS.toNanos(Math.max(1, owner.options().get(seconds)));
  }

  @Override
  protected void fire() {
    if (sender.isBehindFullWindow()) {
      Backoff backoff = windowBackoff();
      if (unanswered >= MOST_WINDOW_PROBES || (owner.isClosed() && backoff.isAtLongestWait())) {
        owner.timeOut();
        return;
      }
      backoff.advance();
    } else if (unanswered >= owner.options().get(ExtendedSocketOptions.TCP_KEEPCOUNT)) {
      owner.timeOut();
      owner.sendReset();
      return;
    }
    unanswered++;
    lastProbe = events.now();
    if (!link.losesAProbeOrItsAnswer()) {
      link.carry(owner::probeArrives, () -> {});
    }
    review();
  }
}
