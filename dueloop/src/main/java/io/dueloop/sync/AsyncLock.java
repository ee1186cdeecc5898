package io.dueloop.sync;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.loop.CurrentLoop;
import io.dueloop.internal.util.Require;
import io.dueloop.internal.wait.WaitQueue;
import io.dueloop.task.Action;
import io.dueloop.task.Body;
import io.dueloop.task.CancelledError;
import org.jspecify.annotations.Nullable;

/**
 * A lock for tasks, needed only for what must stay consistent across an await. As in asyncio, it is
 * not reentrant and has no owner: a task that acquires it twice waits for ever.
 *
 * <p>It belongs to the first loop that uses it, and only that loop's owner may use it. A suspending
 * method throws {@link CancelledError} if its task is cancelled. Waiters are served in order.
 */
public final class AsyncLock {
  private final LoopBinding binding = new LoopBinding();
  private final WaitQueue waiters = new WaitQueue();
  private boolean locked;

  /** A lock that is free. */
  public AsyncLock() {}

  /** Suspends until the lock is the caller's. If cancelled, the caller does not hold it. */
  public void acquire() {
    binding.checkTask("acquire");
    if (!tryAcquire()) {
      try {
        waiters.enqueue().await();
      } catch (Throwable cancelledOrRefused) {
        if (!locked) {
          waiters.wakeHead();
        }
        throw cancelledOrRefused;
      }
      locked = true;
    }
  }

  /** Takes the lock if that needs no waiting, and returns whether it did. */
  public boolean tryAcquire() {
    binding.check("tryAcquire");
    if (locked || waiters.hasContender()) {
      return false;
    }
    locked = true;
    return true;
  }

  /**
   * Frees the lock, and wakes the first waiter. It does not suspend.
   *
   * @throws IllegalStateException if the lock is not held
   */
  public void release() {
    checkHeld("release");
    locked = false;
    waiters.wakeHead();
  }

  /** Whether anyone holds it. */
  public boolean isLocked() {
    binding.checkQuery("isLocked");
    return locked;
  }

  /**
   * Runs {@code body} between {@link #acquire} and {@link #release}, and releases however it ends.
   */
  public <T extends @Nullable Object, E extends Exception> T withLock(Body<T, E> body) throws E {
    Require.given(body, "body");
    acquire();
    try {
      return body.call();
    } finally {
      releaseIfHeld();
    }
  }

  /** As {@link #withLock(Body)}, with no result. */
  public <E extends Exception> void withLock(Action<E> body) throws E {
    Require.given(body, "body");
    this.<Boolean, E>withLock(
        () -> {
          body.run();
          return true;
        });
  }

  /** A wait on a condition comes back without the lock if the loop's grace period has run out. */
  private void releaseIfHeld() {
    if (locked || !requireNonNull(CurrentLoop.get()).isGraceOver()) {
      release();
    }
  }

  void checkHeld(String method) {
    binding.check(method);
    if (!locked) {
      throw new IllegalStateException(
          method + " was called while the lock is not held. Call acquire() on the lock first.");
    }
  }
}
