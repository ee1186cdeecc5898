package io.dueloop.bench.threads;

import io.dueloop.bench.harness.Meter;
import io.dueloop.task.Async;
import io.dueloop.task.TaskGroup;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** From nothing to a main task that has started some more, and back to nothing. */
final class Runs {
  private static final int ROUND = 50;

  private Runs() {}

  static long loop(int tasks) {
    AtomicInteger ran = new AtomicInteger();
    for (int round = 0; round < ROUND; round++) {
      Async.run(
          () -> {
            if (tasks > 0) {
              TaskGroup.run(
                  group -> {
                    for (int i = 0; i < tasks; i++) {
                      group.spawn(ran::incrementAndGet);
                    }
                  });
            }
            return ran.incrementAndGet();
          });
    }
    return checked(ran, tasks);
  }

  static long executor(int tasks) throws Exception {
    AtomicInteger ran = new AtomicInteger();
    for (int round = 0; round < ROUND; round++) {
      try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
        threads
            .submit(
                () -> {
                  for (int i = 0; i < tasks; i++) {
                    threads.execute(ran::incrementAndGet);
                  }
                  return ran.incrementAndGet();
                })
            .get();
      }
    }
    return checked(ran, tasks);
  }

  private static long checked(AtomicInteger ran, int tasks) {
    Meter.check(ran.get() == ROUND * (tasks + 1), "a task did not run");
    return ROUND;
  }
}
