package io.dueloop.bench.tasks;

import static java.time.Duration.ofHours;

import io.dueloop.EventLoop;
import io.dueloop.LoopObserver;
import io.dueloop.bench.harness.Meter;
import io.dueloop.task.Async;
import io.dueloop.task.Awaitable;
import io.dueloop.task.Promise;
import io.dueloop.task.Timeout;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Ends many tasks that await each other. The cost for each task should not grow with their number.
 */
final class Cancelling {
  /** How the tasks await each other, and how they are ended. */
  enum Shape {
    /** Each sleeps, and the loop closes. */
    APART,
    /** Each awaits the one before, and the loop closes. */
    CHAIN,
    /** Layers of two, each gathering both below it, and the top is cancelled. */
    LATTICE
  }

  private Cancelling() {}

  /** Nanoseconds for each task, among 10,000 and among 100,000. */
  static double[] dueloop(Shape shape) {
    return atBothSizes(size -> endTasks(shape, size));
  }

  static double[] virtualThreads() {
    return atBothSizes(Cancelling::interruptThreads);
  }

  private static double[] atBothSizes(IntToLongFunction nanosToEnd) {
    long unusedWarmUp = nanosToEnd.applyAsLong(100_000);
    return IntStream.of(10_000, 100_000)
        .mapToDouble(
            size ->
                Meter.quantile(
                        IntStream.range(0, 5)
                            .mapToDouble(run -> nanosToEnd.applyAsLong(size))
                            .toArray(),
                        0.5)
                    / size)
        .toArray();
  }

  private static long endTasks(Shape shape, int size) {
    EventLoop loop = EventLoop.builder().observer(new LoopObserver() {}).build();
    List<Awaitable<?>> top = List.of(new Promise<>(loop));
    for (int made = 0; made < size; made += top.size()) {
      List<Awaitable<?>> below = top;
      top =
          switch (shape) {
            case APART -> List.of(Async.spawn(loop, () -> Async.sleep(Timeout.NEVER)));
            case CHAIN -> List.of(Async.spawn(loop, () -> below.get(0).await()));
            case LATTICE ->
                List.of(
                    Async.spawn(loop, () -> Async.gather(below)),
                    Async.spawn(loop, () -> Async.gather(below)));
          };
    }
    loop.runUntilIdle();
    System.gc();
    long started = System.nanoTime();
    if (shape == Shape.LATTICE) {
      Awaitable.all(top).cancel();
      loop.runUntilIdle();
    }
    Meter.check(loop.close(ofHours(1)), "tasks survived");
    return System.nanoTime() - started;
  }

  private static long interruptThreads(int size) {
    CountDownLatch asleep = new CountDownLatch(size);
    CountDownLatch ended = new CountDownLatch(size);
    Runnable body =
        () -> {
          asleep.countDown();
          try {
            Thread.sleep(ofHours(1));
          } catch (InterruptedException expected) {
            ended.countDown();
          }
        };
    List<Thread> threads =
        Stream.generate(() -> Thread.startVirtualThread(body)).limit(size).toList();
    try {
      asleep.await();
      System.gc();
      long started = System.nanoTime();
      threads.forEach(Thread::interrupt);
      ended.await();
      return System.nanoTime() - started;
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
