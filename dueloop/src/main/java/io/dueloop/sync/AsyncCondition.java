package io.dueloop.sync;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.loop.CurrentLoop;
import io.dueloop.internal.util.Require;
import io.dueloop.internal.wait.WaitQueue;
import io.dueloop.task.CancelledError;
import java.util.function.BooleanSupplier;

/**
 * Lets tasks that hold a lock wait for a change to what it guards. Every method throws {@link
 * IllegalStateException} unless the lock is held.
 *
 * <p>It belongs to the first loop that uses it, and only that loop's owner may use it. A suspending
 * method throws {@link CancelledError} if its task is cancelled.
 */
public final class AsyncCondition {
  private final LoopBinding binding = new LoopBinding();
  private final WaitQueue waiters = new WaitQueue();
  private final AsyncLock lock;

  /** A condition on the given lock, which several conditions may share. */
  public AsyncCondition(AsyncLock lock) {
    this.lock = Require.given(lock, "lock");
  }

  /**
   * Releases the lock, suspends until signalled, and acquires the lock again, even if cancelled. A
   * cancelled waiter passes a signal on, so a wake-up may be spurious: see {@link #awaitUntil}.
   */
  public void await() {
    binding.checkTask("await");
    lock.checkHeld("await");
    lock.release();
    try {
      try {
        waiters.enqueue().await();
      } finally {
        reacquire();
      }
    } catch (Throwable cancelledOrRefused) {
      waiters.wakeOne();
      throw cancelledOrRefused;
    }
  }

  private void reacquire() {
    CancelledError cancelled = null;
    do {
      try {
        lock.acquire();
        break;
      } catch (CancelledError meanwhile) {
        cancelled = meanwhile;
      }
    } while (!requireNonNull(CurrentLoop.get()).isGraceOver());
    if (cancelled != null) {
      throw cancelled;
    }
  }

  /** Calls {@link #await} for as long as {@code holds} is false. */
  public void awaitUntil(BooleanSupplier holds) {
    Require.given(holds, "holds");
    binding.checkTask("awaitUntil");
    lock.checkHeld("awaitUntil");
    while (!holds.getAsBoolean()) {
      await();
    }
  }

  /** Wakes the first waiter, if any. It does not suspend. */
  public void signal() {
    lock.checkHeld("signal");
    waiters.wakeOne();
  }

  /** Wakes every waiter. It does not suspend. */
  public void signalAll() {
    lock.checkHeld("signalAll");
    waiters.wakeAll();
  }
}
