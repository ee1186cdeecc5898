package io.dueloop.internal.queue;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The baton, taken from a thread that is blocked on a lock, so that the lock's owner can run. Once
 * the blocked thread has the lock, it waits here before it touches the loop.
 */
final class Loan {
  private static final long PATIENCE_MILLIS = 250;

  /** What {@link Ownership} held before. */
  final @Nullable Thread runner;

  final @Nullable Thread borrower;
  final @Nullable Loan outer;

  /** Throws if the waiting thread holds what the loan needs in order to end. */
  final Runnable deadlockCheck;

  private final CountDownLatch over = new CountDownLatch(1);

  Loan(
      @Nullable Thread runner,
      @Nullable Thread borrower,
      @Nullable Loan outer,
      Runnable deadlockCheck) {
    this.runner = runner;
    this.borrower = borrower;
    this.outer = outer;
    this.deadlockCheck = deadlockCheck;
  }

  void end() {
    over.countDown();
  }

  /** Waits for a short time, and returns whether the loan is over. It keeps an interrupt. */
  boolean awaitBriefly() {
    boolean interrupted = Thread.interrupted();
    try {
      return over.await(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      interrupted = true;
      return false;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
