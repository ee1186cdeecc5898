package io.dueloop.bench.threads;

import io.dueloop.bench.harness.Meter;
import io.dueloop.task.Async;
import io.dueloop.task.TaskGroup;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Calls that return at once, on another thread than their caller's. */
final class Calls {
  private static final int ROUND = 2_000;

  private Calls() {}

  static long toThread(int tasks) {
    AtomicLong returned = new AtomicLong();
    TaskGroup.run(
        group -> {
          for (int i = 0; i < tasks; i++) {
            group.spawn(
                () -> returned.addAndGet(sum(ROUND / tasks, () -> Async.toThread(() -> 1))));
          }
        });
    return checked(returned.get());
  }

  static long toPool(int threads) throws Exception {
    Callable<Integer> call = () -> Others.PLATFORM_THREADS.submit(() -> 1).get();
    return checked(
        inFlight(threads, () -> Others.VIRTUAL_THREADS.submit(() -> sum(ROUND / threads, call))));
  }

  static long submitToLoop(int atOnce) throws Exception {
    return submit(atOnce, () -> Async.submit(Others.LOOP, () -> 1));
  }

  static long submitToThreads(int atOnce) throws Exception {
    return submit(atOnce, () -> Others.VIRTUAL_THREADS.submit(() -> 1));
  }

  private static long submit(int atOnce, Supplier<Future<Integer>> start) throws Exception {
    return checked(sum(ROUND / atOnce, () -> inFlight(atOnce, start)));
  }

  /** Starts so many, and then adds up their results. */
  private static int inFlight(int count, Supplier<Future<Integer>> start) throws Exception {
    List<Future<Integer>> futures = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      futures.add(start.get());
    }
    int sum = 0;
    for (Future<Integer> future : futures) {
      sum += future.get();
    }
    return sum;
  }

  private static int sum(int times, Callable<Integer> call) throws Exception {
    int sum = 0;
    for (int i = 0; i < times; i++) {
      sum += call.call();
    }
    return sum;
  }

  private static long checked(long returned) {
    Meter.check(returned == ROUND, "a call did not return");
    return ROUND;
  }
}
