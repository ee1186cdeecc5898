package io.dueloop.internal.thread;

import io.dueloop.internal.util.Jdk;

/**
 * A gate at which the loop's thread waits for a step. It spins before it parks, for as long as that
 * pays: a long run of steps outlasts the spin, and on a busy machine the spin keeps the task's
 * thread from a core. So each spin in vain doubles the number of waits that go without one.
 */
class EagerGate extends Gate {
  /** About 20 microseconds, which a short step does not outlast and a kernel wake-up does. */
  private static final int SPINS = Runtime.getRuntime().availableProcessors() > 1 ? 500 : 0;

  private static final int MOST_SKIPPED = 64;

  private int skippedAfterMiss;
  private int toSkip;

  /** As {@link #pass}. A virtual thread never spins, since it shares its carrier. */
  final void passEagerly() {
    if (toSkip > 0) {
      toSkip--;
    } else if (!isOpen() && !Jdk.isVirtual(Thread.currentThread())) {
      skippedAfterMiss = spin() ? 0 : Math.min(2 * skippedAfterMiss + 1, MOST_SKIPPED);
      toSkip = skippedAfterMiss;
    }
    pass();
  }

  /** Returns whether the gate opened meanwhile. */
  boolean spin() {
    for (int spins = SPINS; spins > 0 && !isOpen(); spins--) {
      Thread.onSpinWait();
    }
    return isOpen();
  }
}
