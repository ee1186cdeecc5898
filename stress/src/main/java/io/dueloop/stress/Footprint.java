package io.dueloop.stress;

import com.sun.management.UnixOperatingSystemMXBean;
import io.dueloop.EventLoop;
import io.dueloop.LoopStats;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What the process holds while no client is connected. Its children include zombies, and its
 * workers are the pooled threads that serve children and handshakes.
 */
record Footprint(
    long heapKib,
    long threads,
    long busyWorkers,
    long idleWorkers,
    long descriptors,
    long children,
    int tasks,
    int timers,
    int channels) {
  /** Caches of the JDK fill, and its pools of threads grow and shrink. */
  private static final int HEAP_SLACK_KIB = 2048;

  private static final int THREAD_SLACK = 8;

  /**
   * An idle worker stays for a minute, so their number is that of the busiest recent moment. The
   * pool for handshakes grows with the processors.
   */
  private static final int MOST_IDLE_WORKERS = 64 + 4 * Runtime.getRuntime().availableProcessors();

  private static final int LISTENERS = 7;

  static Footprint atRest(EventLoop loop) throws InterruptedException {
    for (int tries = 0; tries < 1200 && !(isQuiet(loop.stats()) && workersRest()); tries++) {
      Thread.sleep(100);
    }
    Thread.sleep(200); // For the last threads to end, and descriptors to be released.
    long descriptors = countDescriptors(); // First, since a collection may close leaked ones.
    long heapKib = weighHeap() >> 10;
    LoopStats stats = loop.stats();
    Map<Thread, StackTraceElement[]> stacks = Thread.getAllStackTraces();
    List<Thread> workers = stacks.keySet().stream().filter(Footprint::isWorker).toList();
    long idleWorkers = workers.stream().map(stacks::get).filter(Footprint::waitsForAJob).count();
    return new Footprint(
        heapKib,
        stacks.size() - workers.size(),
        workers.size() - idleWorkers,
        idleWorkers,
        descriptors,
        ProcessHandle.current().descendants().count(),
        stats.tasks(),
        stats.pendingTimers(),
        stats.channels());
  }

  /** The least of several looks, since other threads may allocate before one is taken. */
  @SuppressWarnings("removal") // On JDK 17, the clients' closed SSLSockets wait for a finalizer.
  private static long weighHeap() {
    long least = Long.MAX_VALUE;
    for (int looks = 0; looks < 3; looks++) {
      System.gc();
      least = Math.min(least, ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed());
      System.runFinalization();
    }
    return least;
  }

  /** The least of several looks, since the JVM opens files of its own for a moment. */
  private static long countDescriptors() throws InterruptedException {
    UnixOperatingSystemMXBean system =
        ManagementFactory.getPlatformMXBean(UnixOperatingSystemMXBean.class);
    long least = Long.MAX_VALUE;
    for (int looks = 0; looks < 5; looks++) {
      least = Math.min(least, system.getOpenFileDescriptorCount());
      Thread.sleep(10);
    }
    return least;
  }

  private static boolean isWorker(Thread thread) {
    return thread.getName().startsWith("dueloop-worker-")
        || thread.getName().startsWith("process reaper");
  }

  private static boolean waitsForAJob(StackTraceElement[] stack) {
    return Stream.of(stack).anyMatch(frame -> frame.getMethodName().equals("getTask"));
  }

  private static boolean workersRest() {
    return Thread.getAllStackTraces().entrySet().stream()
        .allMatch(stack -> !isWorker(stack.getKey()) || waitsForAJob(stack.getValue()));
  }

  /** Only the listeners are left. */
  private static boolean isQuiet(LoopStats stats) {
    return stats.tasks() + stats.pendingTimers() == 0 && stats.channels() == LISTENERS;
  }

  boolean isFlatSince(Footprint first) {
    return heapKib <= first.heapKib + HEAP_SLACK_KIB
        && threads <= first.threads + THREAD_SLACK
        && busyWorkers == 0
        && idleWorkers <= MOST_IDLE_WORKERS
        && children == 0
        && descriptors <= first.descriptors
        && tasks + timers == 0
        && channels == LISTENERS;
  }
}
