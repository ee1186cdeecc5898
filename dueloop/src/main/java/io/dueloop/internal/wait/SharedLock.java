package io.dueloop.internal.wait;

import io.dueloop.internal.util.Spinner;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A lock for short turns that threads take over and over. One that finds it taken stands back, so
 * the holder goes on for a while with the data in its own cache. A monitor would pass that data
 * from core to core for each turn.
 */
public final class SharedLock {
  private static final int LONGEST_PAUSE = 64;

  private final ReentrantLock lock = new ReentrantLock();
  private final int pause;

  /** {@code turnsInARow} is how many turns one thread can take before it needs another. */
  public SharedLock(int turnsInARow) {
    pause = Math.max(1, Math.min(turnsInARow / 4, LONGEST_PAUSE));
  }

  public void lock() {
    for (int spins = 0; spins < Spinner.FEW_MICROSECONDS; spins += pause) {
      if (lock.tryLock()) {
        return;
      }
      Spinner.standBack(pause);
    }
    lock.lock();
  }

  public void unlock() {
    lock.unlock();
  }
}
