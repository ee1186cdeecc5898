package io.dueloop.examples.tasks;

import io.dueloop.EventLoop;
import io.dueloop.sync.AsyncLock;
import io.dueloop.task.Async;
import io.dueloop.task.TaskGroup;
import java.time.Duration;
import java.util.Locale;

/**
 * A token bucket for the tasks of one loop. The lock's queue makes it fair, and a token is taken
 * only after the last await, so a waiter that is cancelled or times out takes none.
 */
final class RateLimiter {
  private final EventLoop loop = EventLoop.current();
  private final AsyncLock line = new AsyncLock();
  private final long nanosPerToken;
  private final int capacity;

  /** When the bucket was, or would have been, empty. It has gained tokens ever since. */
  private long emptyAt;

  /** A full bucket, which gains a token after each interval. */
  RateLimiter(int capacity, Duration interval) {
    if (capacity < 1 || interval.isNegative() || interval.isZero()) {
      throw new IllegalArgumentException(
          "The capacity and interval must be positive, but are " + capacity + " and " + interval);
    }
    this.capacity = capacity;
    nanosPerToken = interval.toNanos();
    emptyAt = loop.time() - capacity * nanosPerToken;
  }

  /** Suspends until a token is the caller's. Callers are served in the order of their arrival. */
  void acquire() {
    line.withLock(
        () -> {
          long nextToken = emptyAt + nanosPerToken;
          if (loop.time() < nextToken) {
            Async.sleepUntil(nextToken);
          }
          // Tokens that a full bucket had no room for are gone.
          emptyAt = Math.max(emptyAt, loop.time() - capacity * nanosPerToken) + nanosPerToken;
        });
  }

  public static void main(String[] args) {
    Async.run(RateLimiter::serveEightClients);
  }

  private static void serveEightClients() {
    RateLimiter limiter = new RateLimiter(3, Duration.ofMillis(250));
    TaskGroup.run(
        group -> {
          for (int i = 1; i <= 8; i++) {
            String client = "client " + i;
            Duration patience = Duration.ofMillis(i == 6 ? 100 : 10_000);
            group.spawn(client, () -> say(client + limiter.request(patience)));
          }
        });
  }

  private String request(Duration patience) {
    return Async.timeoutOrElse(
        patience,
        () -> {
          acquire();
          return " has a token";
        },
        () -> " gives up, and leaves its token to the next");
  }

  private static void say(String what) {
    System.out.printf(Locale.ROOT, "%4d ms  %s%n", EventLoop.current().time() / 1_000_000, what);
  }
}
