package io.dueloop.bench.tasks;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dueloop.EventLoop;
import io.dueloop.bench.harness.Meter;
import io.dueloop.sync.AsyncQueue;
import io.dueloop.task.Async;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/**
 * Waits under a time limit. A virtual thread has no limit for a whole block, so it passes the limit
 * to the one call that waits.
 */
final class Timeouts {
  private static final Duration AMPLE = ofSeconds(30);
  private static final Duration BRIEF = ofMillis(1);
  private static final int TASKS = 1_000;
  private static final int WAITS = 100;

  private Timeouts() {}

  static double[] unusedOnDueloop() throws Exception {
    EventLoop loop = EventLoop.create().start();
    return TaskSwitch.measure(
        body -> Async.submit(loop, body::run),
        () ->
            new TaskSwitch.Queue() {
              private final AsyncQueue<Object> queue = new AsyncQueue<>();

              @Override
              public void put(Object ball) {
                queue.put(ball);
              }

              @Override
              public Object take() throws TimeoutException {
                return Async.timeout(AMPLE, () -> queue.take());
              }
            });
  }

  static double[] unusedOnVirtualThreads() throws Exception {
    return TaskSwitch.measure(
        Thread::startVirtualThread,
        () ->
            new TaskSwitch.Queue() {
              private final BlockingQueue<Object> queue = new LinkedBlockingQueue<>();

              @Override
              public void put(Object ball) {
                queue.add(ball);
              }

              @Override
              public Object take() throws InterruptedException, TimeoutException {
                Object ball = queue.poll(AMPLE.toNanos(), NANOSECONDS);
                if (ball == null) {
                  throw new TimeoutException();
                }
                return ball;
              }
            });
  }

  static double[] unusedOnKotlin() throws Exception {
    return TaskSwitch.measure(rallies -> Coroutines.rallyWithin(rallies, AMPLE));
  }

  static double[] firedOnDueloop() throws Exception {
    EventLoop loop = EventLoop.create().start();
    return measureFired(
        body -> Async.submit(loop, body::run),
        () -> {
          AsyncQueue<Object> empty = new AsyncQueue<>();
          return () -> Async.timeout(BRIEF, () -> empty.take());
        });
  }

  /** On a future, since a queue's timed wait throws nothing. */
  static double[] firedOnVirtualThreads() throws Exception {
    return measureFired(
        Thread::startVirtualThread,
        () -> {
          Future<Object> never = new CompletableFuture<>();
          return () -> never.get(BRIEF.toNanos(), NANOSECONDS);
        });
  }

  static double[] firedOnKotlin() throws Exception {
    return measureFired(() -> Coroutines.waitInVain(TASKS, WAITS, BRIEF));
  }

  private static double[] measureFired(Executor spawn, Supplier<Callable<Object>> waits)
      throws Exception {
    return measureFired(
        () -> {
          List<Future<Integer>> counts = new ArrayList<>();
          for (int i = 0; i < TASKS; i++) {
            FutureTask<Integer> task = new FutureTask<>(() -> countTimeouts(waits.get()));
            counts.add(task);
            spawn.execute(task);
          }
          long fired = 0;
          for (Future<Integer> count : counts) {
            fired += count.get();
          }
          return fired;
        });
  }

  private static double[] measureFired(Meter.Round round) throws Exception {
    return Meter.cpuOnly(
        Meter.steady(
            () -> {
              long fired = round.run();
              Meter.check(fired == TASKS * WAITS, "a wait did not time out");
              return fired;
            }));
  }

  private static int countTimeouts(Callable<Object> wait) throws Exception {
    int fired = 0;
    for (int i = 0; i < WAITS; i++) {
      try {
        wait.call();
      } catch (TimeoutException expected) {
        fired++;
      }
    }
    return fired;
  }
}
