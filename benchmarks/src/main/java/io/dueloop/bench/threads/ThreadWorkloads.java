package io.dueloop.bench.threads;

import io.dueloop.bench.harness.PlainJava;
import io.dueloop.bench.harness.PlainJava.Sizes;
import io.dueloop.bench.harness.Workload;
import java.util.List;

/** Work that crosses between a loop and other threads, beside the JDK's executors and queues. */
public final class ThreadWorkloads {
  private static final Sizes CAPACITIES =
      new Sizes(16, "an item, with room for 16", 1_024, "an item, with room for 1,024");

  private ThreadWorkloads() {}

  public static List<Workload> all() {
    return List.of(
        PlainJava.inTask(
            "to-thread",
            "`toThread`, against a virtual thread that waits for a pool of platform threads",
            new Sizes(1, "a call from one task", 50, "a call from one of 50"),
            Calls::toThread,
            Calls::toPool),
        PlainJava.outside(
            "submit",
            "`Async.submit` and `get`, against an executor of virtual threads",
            new Sizes(1, "one at a time", 100, "one of 100 in flight"),
            Calls::submitToLoop,
            Calls::submitToThreads),
        PlainJava.outside(
            "run",
            "`Async.run`, against opening, using and closing an executor of virtual threads",
            new Sizes(0, "a run of nothing", 100, "a run of 100 tasks"),
            Runs::loop,
            Runs::executor),
        PlainJava.inTask(
            "queue-loops",
            "A SharedQueue between two loops, against an ArrayBlockingQueue between virtual threads",
            CAPACITIES,
            Queues::loopToLoop,
            Queues::virtualToVirtual),
        PlainJava.inTask(
            "queue-thread",
            "A SharedQueue from a thread to a loop, against an ArrayBlockingQueue to a virtual thread",
            CAPACITIES,
            Queues::threadToLoop,
            Queues::platformToVirtual));
  }
}
