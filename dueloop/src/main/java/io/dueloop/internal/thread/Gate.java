package io.dueloop.internal.thread;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A place where one thread waits until another lets it through. {@link #open} lets one {@link
 * #pass} return, whether that comes before or after. An interrupt neither ends the wait nor makes
 * it spin, and the flag is set again afterwards.
 */
class Gate {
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

  boolean isOpen() {
    return open;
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
