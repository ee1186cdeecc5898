package io.dueloop.sync;

import io.dueloop.internal.wait.Awaits;
import io.dueloop.internal.wait.WaitQueue;
import java.util.function.BooleanSupplier;

/**
 * The tasks that wait in a stream's {@code next}. The source wakes one, and each wakes another as
 * it leaves, so a cancelled reader strands no item and the end reaches them all.
 */
final class StreamReaders {
  private final WaitQueue waiters = new WaitQueue();

  /**
   * Suspends until {@code ready} holds. It is asked before each wait, and if it says no, it must
   * have seen to it that {@link #wakeOne} will be called.
   */
  void awaitUntil(BooleanSupplier ready) {
    try {
      Awaits.beforeTaking();
      for (boolean woken = false; !ready.getAsBoolean(); woken = true) {
        (woken ? waiters.enqueueFirst() : waiters.enqueue()).await();
        Awaits.beforeTaking();
      }
    } finally {
      wakeOne();
    }
  }

  void wakeOne() {
    waiters.wakeOne();
  }
}
