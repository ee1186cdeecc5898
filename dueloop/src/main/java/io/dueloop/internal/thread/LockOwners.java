package io.dueloop.internal.thread;

import io.dueloop.internal.util.Jdk;
import io.dueloop.internal.util.SharedThreads;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;

/**
 * Who holds which of the JVM's locks, as far as the JVM tells. Most answers come from its
 * management modules. A runtime may lack those, and the answer is then "nobody".
 */
public final class LockOwners {
  private static final String INITIALIZER = "<clinit>";
  private static final boolean HAS_MANAGEMENT = hasModule("java.management");
  private static final boolean HAS_DUMPS = hasModule("jdk.management");

  private LockOwners() {}

  private static boolean hasModule(String name) {
    return ModuleLayer.boot().findModule(name).isPresent();
  }

  @SuppressWarnings("deprecation") // Java 17 has no threadId.
  public static long idOf(Thread thread) {
    return thread.getId();
  }

  /** Whether the calling thread is inside a class initializer. It walks the stack. */
  public static boolean isInInitializer() {
    return StackWalker.getInstance()
        .walk(frames -> frames.anyMatch(frame -> frame.getMethodName().equals(INITIALIZER)));
  }

  /**
   * Whether the calling thread is known to be inside {@code synchronized}. It walks the stack. A
   * virtual thread can tell only if {@code java.lang} is open.
   */
  public static boolean isInMonitor() {
    return isInMonitor(holder -> true);
  }

  /** As {@link #isInMonitor()}, but only in the methods of classes whose names pass the test. */
  public static boolean isInMonitor(Predicate<String> holders) {
    if (Jdk.canCarry()) {
      return Jdk.holdsMonitor(holders);
    }
    return HAS_MANAGEMENT
        && !Jdk.isVirtual(Thread.currentThread())
        && Management.holdsMonitor(holders);
  }

  /** Whether the thread waits, with no time limit, for something that may have an owner. */
  public static boolean waitsForLock(Thread thread) {
    Thread.State state = thread.getState();
    return state == Thread.State.BLOCKED
        || (state == Thread.State.WAITING
            && LockSupport.getBlocker(thread) instanceof AbstractOwnableSynchronizer);
  }

  /** The ids of the owner of the lock that the thread waits for, of that one's, and so on. */
  public static Set<Long> behind(Thread thread) {
    Set<Long> owners = new HashSet<>();
    if (HAS_MANAGEMENT) {
      long owner =
          LockSupport.getBlocker(thread) instanceof AbstractOwnableSynchronizer lock
              ? ownerOf(lock)
              : next(idOf(thread), thread.getState() == Thread.State.BLOCKED);
      while (owner != Management.NOBODY && owners.add(owner)) {
        owner = next(owner, Management.isBlocked(owner));
      }
    }
    return owners;
  }

  /** Only a thread dump tells of a monitor that a virtual thread holds or waits for. */
  private static long next(long thread, boolean blockedOnMonitor) {
    long owner = Management.ownerAwaitedBy(thread);
    return owner == Management.NOBODY && blockedOnMonitor && HAS_DUMPS
        ? ThreadDumps.ownerOfMonitorAwaitedBy(thread)
        : owner;
  }

  /**
   * The JVM names a lock's owner only for a platform thread that is parked on the lock. So one is
   * parked there, which the lock itself does not notice.
   */
  private static long ownerOf(AbstractOwnableSynchronizer lock) {
    Thread probe =
        SharedThreads.create(
            "dueloop-lock-probe",
            () -> {
              while (!Thread.currentThread().isInterrupted()) {
                LockSupport.park(lock);
              }
            });
    probe.start();
    try {
      while (probe.isAlive() && probe.getState() != Thread.State.WAITING) {
        LockSupport.parkNanos(100_000);
      }
      return Management.ownerAwaitedBy(idOf(probe));
    } finally {
      probe.interrupt();
    }
  }

  /** Whether the thread is inside the initializer of a class that another thread waits for. */
  public static boolean initializesWantedClass(Thread thread) {
    return HAS_DUMPS
        && Arrays.stream(thread.getStackTrace())
            .filter(frame -> frame.getMethodName().equals(INITIALIZER))
            .anyMatch(frame -> ThreadDumps.isInitializationAwaited(frame.getClassName()));
  }
}
