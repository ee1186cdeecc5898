package io.dueloop.sync;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.CurrentHost;
import io.dueloop.internal.Require;
import io.dueloop.task.Action;
import io.dueloop.task.Body;
import io.dueloop.task.CancelledError;
import org.jspecify.annotations.Nullable;

/**
 * A lock for tasks, needed only for what must stay consistent across an await. As in asyncio, it is
 * not reentrant and has no owner: a task that acquires it twice waits for ever.
 */
public final class AsyncLock {
  private final Line line = new Line();
  private boolean locked;

  /** A lock that is free. */
  public AsyncLock() {}

  /** Suspends until the lock is the caller's. If cancelled, the caller does not hold it. */
  public void acquire() {
    line.checkTask("acquire");
    if (locked || line.hasContender()) {
      try {
        line.join().sleep();
      } catch (CancelledError cancelled) {
        if (!locked) {
          line.wakeHead();
        }
        throw cancelled;
      }
    }
    locked = true;
  }

  /**
   * Frees the lock, and wakes the first waiter. It does not suspend.
   *
   * @throws IllegalStateException if the lock is not held
   */
  public void release() {
    checkHeld("release");
    locked = false;
    line.wakeHead();
  }

  /** Whether anyone holds it. */
  public boolean isLocked() {
    return locked;
  }

  /** Runs {@code body} between {@link #acquire} and {@link #release}. */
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
    if (locked || !requireNonNull(CurrentHost.get()).isGraceOver()) {
      release();
    }
  }

  void checkHeld(String method) {
    line.check(method);
    if (!locked) {
      throw new IllegalStateException(
          method + " was called while the lock is not held. Call acquire() on the lock first.");
    }
  }
}
