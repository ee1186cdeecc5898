package io.dueloop.stress;

import com.sun.management.UnixOperatingSystemMXBean;
import io.dueloop.EventLoop;
import io.dueloop.LoopStats;
import java.lang.management.ManagementFactory;

/** What the process holds while no client is connected. */
record Footprint(
    long heapKib, long threads, long descriptors, int tasks, int timers, int channels) {
  /** Caches of the JDK fill, and its pools of threads grow and shrink. */
  private static final int HEAP_SLACK_KIB = 2048;

  private static final int THREAD_SLACK = 8;

  static Footprint atRest(EventLoop loop) throws InterruptedException {
    for (int tries = 0; tries < 400 && !isQuiet(loop.stats()); tries++) {
      Thread.sleep(100);
    }
    Thread.sleep(200); // For the last threads to end, and descriptors to be released.
    System.gc();
    LoopStats stats = loop.stats();
    return new Footprint(
        ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 10,
        ManagementFactory.getThreadMXBean().getThreadCount(),
        ManagementFactory.getPlatformMXBean(UnixOperatingSystemMXBean.class)
            .getOpenFileDescriptorCount(),
        stats.tasks(),
        stats.pendingTimers(),
        stats.channels());
  }

  /** Only the two listeners are left. */
  private static boolean isQuiet(LoopStats stats) {
    return stats.tasks() + stats.pendingTimers() == 0 && stats.channels() == 2;
  }

  boolean isFlatSince(Footprint first) {
    return heapKib <= first.heapKib + HEAP_SLACK_KIB
        && threads <= first.threads + THREAD_SLACK
        && descriptors <= first.descriptors
        && tasks + timers == 0
        && channels == 2;
  }
}
