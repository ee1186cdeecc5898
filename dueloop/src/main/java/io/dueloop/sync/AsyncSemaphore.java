package io.dueloop.sync;

import io.dueloop.internal.util.Require;
import io.dueloop.internal.wait.WaitQueue;
import io.dueloop.task.Action;
import io.dueloop.task.Body;
import io.dueloop.task.CancelledError;
import org.jspecify.annotations.Nullable;

/**
 * A count of permits, which limits how many tasks do something at once.
 *
 * <p>It belongs to the first loop that uses it, and only that loop's owner may use it. A suspending
 * method throws {@link CancelledError} if its task is cancelled. Waiters are served in order.
 */
public final class AsyncSemaphore {
  private final LoopBinding binding = new LoopBinding();
  private final WaitQueue waiters = new WaitQueue();
  private final long most;
  private long permits;

  /** A semaphore that starts with this many permits, and may be given more. */
  public AsyncSemaphore(int permits) {
    this(permits, Long.MAX_VALUE);
  }

  private AsyncSemaphore(int permits, long most) {
    this.permits = Require.atLeast(0, permits, "permits");
    this.most = most;
  }

  /** A semaphore that refuses to be released beyond the permits that it starts with. */
  public static AsyncSemaphore bounded(int permits) {
    return new AsyncSemaphore(permits, permits);
  }

  /** Suspends until a permit is the caller's. If cancelled, the caller has none. */
  public void acquire() {
    binding.checkTask("acquire");
    if (tryAcquire()) {
      return;
    }
    WaitQueue.Entry entry = waiters.enqueue();
    try {
      entry.await();
    } catch (Throwable cancelledOrRefused) {
      permits += entry.wasWoken() ? 1 : 0;
      throw cancelledOrRefused;
    } finally {
      while (handOutPermit()) {}
    }
  }

  /** Takes a permit if that needs no waiting, and returns whether it did. */
  public boolean tryAcquire() {
    binding.check("tryAcquire");
    if (isLocked()) {
      return false;
    }
    permits--;
    return true;
  }

  /**
   * Adds a permit, which goes straight to the first waiter. It does not suspend.
   *
   * @throws IllegalStateException if the semaphore is {@link #bounded} and has all its permits
   */
  public void release() {
    binding.check("release");
    if (permits >= most) {
      throw new IllegalStateException(
          "This bounded semaphore has all its "
              + most
              + " permits. Release once for each acquire.");
    }
    permits++;
    handOutPermit();
  }

  private boolean handOutPermit() {
    if (permits == 0 || !waiters.wakeOne()) {
      return false;
    }
    permits--;
    return true;
  }

  /** Whether {@link #acquire} would wait. */
  public boolean isLocked() {
    binding.check("isLocked");
    return permits == 0 || waiters.hasContender();
  }

  /**
   * Runs {@code body} between {@link #acquire} and {@link #release}, and releases however it ends.
   */
  public <T extends @Nullable Object, E extends Exception> T withPermit(Body<T, E> body) throws E {
    Require.given(body, "body");
    acquire();
    try {
      return body.call();
    } finally {
      release();
    }
  }

  /** As {@link #withPermit(Body)}, with no result. */
  public <E extends Exception> void withPermit(Action<E> body) throws E {
    Require.given(body, "body");
    this.<Boolean, E>withPermit(
        () -> {
          body.run();
          return true;
        });
  }
}
