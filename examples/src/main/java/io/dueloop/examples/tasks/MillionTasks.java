package io.dueloop.examples.tasks;

import static java.util.Objects.requireNonNull;

import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import io.dueloop.task.Async;
import io.dueloop.task.TaskGroup;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.time.Duration;
import java.util.Locale;

/** Puts a million tasks to sleep at once, and measures the heap and the time that they take. */
final class MillionTasks {
  private static final int DEFAULT_COUNT = 1_000_000;
  private static final Duration NAP = Duration.ofSeconds(1);

  private final EventLoop loop;
  private int asleep;
  private int woken;

  private MillionTasks(EventLoop loop) {
    this.loop = loop;
  }

  public static void main(String[] args) {
    if (args.length > 1 || (args.length == 1 && !args[0].matches("[1-9][0-9]{0,8}"))) {
      refuse("Usage: bin/example million-tasks [COUNT], where COUNT is from 1 to 999999999.");
    }
    int count = args.length == 0 ? DEFAULT_COUNT : Integer.parseInt(args[0]);
    // Spawning them all in one step and collecting garbage block the loop, on purpose.
    try (EventLoop loop = EventLoop.builder().stallThreshold(Duration.ofMinutes(1)).build()) {
      if (loop.taskThreads() == TaskThreads.PLATFORM) {
        refuse(
            "This example needs JDK 21 or later. On this one each task is a platform thread, and a"
                + " process can have only some thousands of those. Point JAVA_HOME at a newer JDK.");
      }
      Async.run(loop, () -> new MillionTasks(loop).measure(count));
    }
  }

  private void measure(int count) {
    String kind = loop.taskThreads().name().toLowerCase(Locale.ROOT);
    long heapBefore = liveHeap();
    long start = loop.time();
    long measured =
        requireNonNull(
            TaskGroup.call(
                group -> {
                  for (int i = 0; i < count; i++) {
                    group.spawn(this::nap);
                  }
                  Async.yieldNow(); // Every child takes its first step before this task's next.
                  print(
                      "%,d tasks are asleep on %s threads after %.1f s",
                      asleep, kind, since(start));
                  long heap = liveHeap() - heapBefore;
                  print("They take %,d MiB of heap: %,d bytes each", heap >> 20, heap / count);
                  return loop.time();
                }));
    print("%,d tasks woke and ended in another %.1f s", woken, since(measured));
  }

  private void nap() {
    asleep++;
    Async.sleep(NAP);
    asleep--;
    woken++;
  }

  private double since(long start) {
    return (loop.time() - start) / 1e9;
  }

  private static long liveHeap() {
    MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
    memory.gc();
    return memory.getHeapMemoryUsage().getUsed();
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static void print(String format, Object... values) {
    System.out.println(String.format(Locale.ROOT, format, values));
  }

  private static void refuse(String why) {
    System.err.println(why);
    System.exit(2);
  }
}
