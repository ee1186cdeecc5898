package io.dueloop.agent.internal.hook;

import org.jspecify.annotations.Nullable;

/**
 * Wakes the threads that wait at monitors at a point that repeats.
 *
 * <p>When a monitor is released, the JVM puts the next virtual thread on a list, and a real thread,
 * the <em>unblocker</em>, wakes it some time later. Here that thread only leaves a mark. After each
 * step, the simulation looks for threads that are on the list or marked, and wakes them itself.
 */
public final class MonitorHooks {
  private MonitorHooks() {}

  /** On the unblocker, just before it takes the thread off the list. */
  public static void leavingList(Thread virtual) {
    Strand strand = Strand.ofRunner(virtual);
    if (strand != null) {
      strand.signalled = true;
    }
  }

  public static boolean isUnblockerAt(Thread virtual) {
    return Guards.isRunner(virtual)
        && Thread.currentThread().getName().equals("VirtualThread-unblocker");
  }

  /**
   * Nothing can end a cycle of monitors, which would keep them held and its run in memory. So the
   * thread that would close one parks in its place, where it can be unwound.
   */
  public static void entering(@Nullable Object monitor) {
    Strand strand = Strand.current();
    if (strand != null
        && strand.outside == 0
        && monitor != null
        && strand.guest.closesCycle(monitor)) {
      strand.deniedMonitor = monitor;
      strand.holdUntilDoomed();
    }
  }

  public static boolean waitsAtMonitor(Strand strand) {
    return Internals.waitsAtMonitor(strand.runner);
  }

  /** Wakes it if the JVM has chosen it, and returns whether it no longer waits at a monitor. */
  public static boolean wakeIfSignalled(Strand strand) {
    // In this order, since the mark is made before the thread leaves the list.
    if (Internals.isOnWaitingList(strand.runner) || strand.signalled) {
      Internals.unblock(strand.runner);
    }
    return !waitsAtMonitor(strand);
  }

  /** Before it runs. While it is still on the list, the JVM could not signal it again. */
  static void forgetSignal(Strand strand) {
    while (Internals.isOnWaitingList(strand.runner)) {
      Thread.yield();
    }
    if (strand.signalled) {
      strand.signalled = false;
    }
  }
}
