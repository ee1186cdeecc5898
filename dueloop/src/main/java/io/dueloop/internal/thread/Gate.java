package io.dueloop.internal.thread;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A place where one thread waits until another lets it through. {@link #open} lets one {@link
 * #pass} return, whether that comes before or after. An interrupt neither ends the wait nor makes
 * it spin, and the flag is set again afterwards.
 */
class Gate {
  /** About 20 microseconds, which a short step does not outlast and a kernel wake-up does. */
  private static final int SPINS = Runtime.getRuntime().availableProcessors() > 1 ? 500 : 0;

  private volatile boolean open;
  private volatile @Nullable Thread waiter;

  /** Lets others know of an interrupt while the wait hides the flag. */
  void onInterrupt() {}

  void open() {
    open = true;
    Thread thread = waiter;
    if (thread != null) {
      LockSupport.unpark(thread);
    }
  }

  /**
   * As {@link #pass}, but spins first, for a gate that is likely to open soon. A virtual thread
   * does not, since it shares its carrier.
   */
  void passEagerly() {
    if (!open && !Jdk.isVirtual(Thread.currentThread())) {
      for (int spins = SPINS; spins > 0 && !open; spins--) {
        Thread.onSpinWait();
      }
    }
    pass();
  }

  void pass() {
    if (!open) {
      park();
    }
    open = false;
  }

  /** For a thread that cannot park. */
  void passSpinning() {
    waiter = null;
    while (!open) {
      Thread.onSpinWait();
    }
    open = false;
  }

  private void park() {
    boolean interrupted = false;
    waiter = Thread.currentThread();
    while (!open) {
      try {
        LockSupport.park(this);
      } catch (OutOfMemoryError full) {
        // A virtual thread needs heap to park. It must not go on without the baton, so it spins.
      }
      if (Thread.interrupted()) {
        interrupted = true;
        onInterrupt();
      }
    }
    waiter = null;
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
