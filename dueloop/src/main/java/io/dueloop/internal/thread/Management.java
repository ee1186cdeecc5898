package io.dueloop.internal.thread;

import java.lang.management.ManagementFactory;
import java.lang.management.MonitorInfo;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.function.Predicate;

/** What {@code java.management} tells of platform threads. Load it only if that module is there. */
final class Management {
  static final long NOBODY = -1;

  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private Management() {}

  /** For the calling thread. */
  static boolean holdsMonitor(Predicate<String> holders) {
    long[] own = {LockOwners.idOf(Thread.currentThread())};
    return THREADS.isObjectMonitorUsageSupported()
        && Arrays.stream(THREADS.getThreadInfo(own, true, false)[0].getLockedMonitors())
            .map(MonitorInfo::getLockedStackFrame)
            .anyMatch(frame -> frame == null || holders.test(frame.getClassName()));
  }

  static boolean isBlocked(long thread) {
    ThreadInfo info = THREADS.getThreadInfo(thread);
    return info != null && info.getThreadState() == Thread.State.BLOCKED;
  }

  /** The owner of the lock that the thread waits for with no time limit, or {@link #NOBODY}. */
  static long ownerAwaitedBy(long thread) {
    ThreadInfo info = THREADS.getThreadInfo(thread);
    return info == null || info.getThreadState() == Thread.State.TIMED_WAITING
        ? NOBODY
        : info.getLockOwnerId();
  }
}
