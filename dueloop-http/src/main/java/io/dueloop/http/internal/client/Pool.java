package io.dueloop.http.internal.client;

import static java.util.Objects.requireNonNull;

import io.dueloop.EventLoop;
import io.dueloop.TimerHandle;
import io.dueloop.http.internal.message.Settings;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.Sneaky;
import io.dueloop.task.Promise;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The connections to one origin. A request takes a place, then an idle connection or a new one, and
 * gives both back. A new one is made only if none is idle, so the places bound the connections.
 *
 * <p>Its timers fire once and are set only while something waits or idles, so a loop with nothing
 * else to do comes to rest. Only the loop's owner may use it.
 */
final class Pool {
  private final EventLoop loop;
  private final Origin origin;
  private final Settings settings;
  private final Runnable whenEmpty;

  /** The longest idle comes first. Requests take the last, so that spare ones expire. */
  private final Deque<ClientConnection> idle = new ArrayDeque<>();

  private final Set<ClientConnection> busy = new LinkedHashSet<>();

  /**
   * In order, each with the time at which it came. True gives it a place, and false refuses one.
   */
  private final Map<Promise<Boolean>, Long> waiters = new LinkedHashMap<>();

  private int taken;
  private long lastFreed;
  private @Nullable TimerHandle expiry;
  private @Nullable TimerHandle starvation;
  private boolean readingAheadSoon;
  private boolean closed;

  Pool(EventLoop loop, Origin origin, Settings settings, Runnable whenEmpty) {
    this.loop = loop;
    this.origin = origin;
    this.settings = settings;
    this.whenEmpty = whenEmpty;
    lastFreed = loop.time();
  }

  /** Suspends until a place is the caller's. If it throws, the caller has none. */
  void takePlace() throws IOException {
    if (taken < settings.connectionsPerOrigin) {
      taken++;
      return;
    }
    Promise<Boolean> turn = new Promise<>(loop);
    waiters.put(turn, loop.time());
    try {
      watchWaiters();
      readAheadSoon();
      turn.await();
    } catch (Throwable cancelled) {
      if (waiters.remove(turn) == null && !turn.isCancelled() && turn.resultNow()) {
        freePlace();
      }
      watchWaiters();
      throw Sneaky.<RuntimeException>rethrow(cancelled);
    }
    if (!turn.resultNow()) {
      throw closed ? Client.closedFailure() : starved();
    }
  }

  /** Hands a place to the first waiter, if there is one. */
  void freePlace() {
    while (!waiters.isEmpty() && !loop.isClosed()) {
      lastFreed = loop.time();
      if (answerFirstWaiter(true)) {
        watchWaiters();
        return;
      }
    }
    taken--;
    leaveIfEmpty();
  }

  /** Returns false if that waiter has been cancelled. */
  private boolean answerFirstWaiter(boolean granted) {
    Promise<Boolean> first = waiters.keySet().iterator().next();
    waiters.remove(first);
    return first.complete(granted);
  }

  /** An idle connection that is fit for use, if there is one. */
  @Nullable ClientConnection takeIdle() {
    for (ClientConnection last; (last = idle.pollLast()) != null; ) {
      // The probe finds what has come since the loop last polled.
      if (!last.wire.control.probeInput()
          && last.isClean()
          && Nanos.plus(last.idleSince, Nanos.of(settings.idleTimeout)) > loop.time()) {
        busy.add(last);
        return last;
      }
      last.wire.connection.close();
    }
    return null;
  }

  /** Takes in a new connection, which is busy. */
  void add(ClientConnection made) {
    busy.add(made);
    made.wire.connection.inputEnded().onDone(() -> closeIfIdle(made));
  }

  private void closeIfIdle(ClientConnection ended) {
    if (idle.remove(ended)) {
      ended.wire.connection.close();
      leaveIfEmpty();
    }
  }

  /** Takes a connection back. It is kept if it is {@code reusable}, and else must be closed. */
  void giveBack(ClientConnection used, boolean reusable) {
    busy.remove(used);
    if (reusable) {
      used.reused = true;
      used.idleSince = loop.time();
      used.wire.trim();
      idle.addLast(used);
      if (expiry == null) {
        expire();
      }
    }
  }

  private void expire() {
    expiry = null;
    while (!idle.isEmpty() && !loop.isClosed()) {
      long due = Nanos.plus(idle.getFirst().idleSince, Nanos.of(settings.idleTimeout));
      if (due > loop.time()) {
        expiry = due == Nanos.NEVER ? null : loop.callAt(due, this::expire);
        return;
      }
      idle.removeFirst().wire.connection.close();
    }
    leaveIfEmpty();
  }

  /** Whether no request has a place. */
  boolean isUnused() {
    return taken == 0;
  }

  private void leaveIfEmpty() {
    if (isUnused() && idle.isEmpty()) {
      if (expiry != null) {
        expiry.cancel();
        expiry = null;
      }
      whenEmpty.run();
    }
  }

  /**
   * If requests wait, has the bodies that nobody has begun to read by the loop's next turn read
   * ahead, so that the small ones free their places.
   */
  void readAheadSoon() {
    if (!waiters.isEmpty() && !readingAheadSoon) {
      readingAheadSoon = true;
      loop.callSoon(
          () -> {
            readingAheadSoon = false;
            bodies().forEach(ResponseInput::readAhead);
          });
    }
  }

  private List<ResponseInput> bodies() {
    List<ResponseInput> bodies = new ArrayList<>();
    for (ClientConnection connection : busy) {
      if (connection.exchange != null && connection.exchange.body != null) {
        bodies.add(connection.exchange.body);
      }
    }
    return bodies;
  }

  /** A queue that moves may be of any length, so the limit counts from the last place freed. */
  private long firstWaitersDeadline() {
    long since = Math.max(lastFreed, waiters.values().iterator().next());
    return Nanos.plus(since, Nanos.of(settings.stallTimeout));
  }

  private void watchWaiters() {
    if (waiters.isEmpty() && starvation != null) {
      starvation.cancel();
      starvation = null;
    } else if (!waiters.isEmpty() && starvation == null && !loop.isClosed()) {
      long due = firstWaitersDeadline();
      starvation = due == Nanos.NEVER ? null : loop.callAt(due, this::refuseStarved);
    }
  }

  private void refuseStarved() {
    starvation = null;
    boolean refused = false;
    while (!waiters.isEmpty() && firstWaitersDeadline() <= loop.time()) {
      refused |= answerFirstWaiter(false);
    }
    if (refused) {
      bodies().forEach(body -> body.giveUpIfUnreadFor(Nanos.of(settings.stallTimeout)));
    }
    watchWaiters();
  }

  private IOException starved() {
    return new SocketTimeoutException(
        "None of the "
            + settings.connectionsPerOrigin
            + " connections to "
            + origin
            + " came free in "
            + Nanos.text(Nanos.of(settings.stallTimeout))
            + ". Read each response's body to its end or close the response, or raise HttpOptions.withMaxConnectionsPerOrigin.");
  }

  void close() {
    closed = true;
    while (!waiters.isEmpty()) {
      answerFirstWaiter(false);
    }
    watchWaiters();
    for (ClientConnection connection : List.copyOf(busy)) {
      requireNonNull(connection.exchange).fail(Client.closedFailure());
    }
    while (!idle.isEmpty()) {
      idle.removeFirst().wire.connection.close();
    }
    leaveIfEmpty();
  }
}
