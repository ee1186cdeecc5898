package io.dueloop.bench.tasks;

import io.dueloop.EventLoop;
import io.dueloop.sync.AsyncQueue;
import io.dueloop.sync.Select;
import io.dueloop.task.Async;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * One task serves a ball through two queues in turn. Another waits on both, and returns the ball
 * through a third. So a rally is one select that suspends and one plain switch.
 */
final class Selecting {
  private Selecting() {}

  /** It builds a select for each wait, as Kotlin has to. */
  static double[] dueloop() throws Exception {
    EventLoop loop = EventLoop.create().start();
    return TaskSwitch.measure(rallies -> Async.submit(loop, () -> rallyOnLoop(rallies)).get());
  }

  private static int rallyOnLoop(int rallies) {
    AsyncQueue<Object> left = new AsyncQueue<>();
    AsyncQueue<Object> right = new AsyncQueue<>();
    AsyncQueue<Object> back = new AsyncQueue<>();
    Async.spawn(
        () -> {
          for (int i = 0; i < rallies; i++) {
            back.put(
                new Select<Object>()
                    .onTake(left, ball -> ball)
                    .onTake(right, ball -> ball)
                    .await());
          }
        });
    Object ball = new Object();
    int returned = 0;
    for (int i = 0; i < rallies; i++) {
      (i % 2 == 0 ? left : right).put(ball);
      returned += back.take() == ball ? 1 : 0;
    }
    return returned;
  }

  /** The JDK has no select, so a thread for each queue moves its items to a common one. */
  static double[] virtualThreads() throws Exception {
    ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    return TaskSwitch.measure(
        rallies -> threads.submit(() -> rallyOnThreads(threads, rallies)).get());
  }

  private static int rallyOnThreads(ExecutorService threads, int rallies)
      throws InterruptedException {
    BlockingQueue<Object> left = new LinkedBlockingQueue<>();
    BlockingQueue<Object> right = new LinkedBlockingQueue<>();
    BlockingQueue<Object> either = new LinkedBlockingQueue<>();
    BlockingQueue<Object> back = new LinkedBlockingQueue<>();
    for (BlockingQueue<Object> side : List.of(left, right)) {
      threads.submit(() -> move(rallies / 2, side, either));
    }
    threads.submit(() -> move(rallies, either, back));
    Object ball = new Object();
    int returned = 0;
    for (int i = 0; i < rallies; i++) {
      (i % 2 == 0 ? left : right).add(ball);
      returned += back.take() == ball ? 1 : 0;
    }
    return returned;
  }

  private static int move(int count, BlockingQueue<Object> from, BlockingQueue<Object> to)
      throws InterruptedException {
    for (int i = 0; i < count; i++) {
      to.add(from.take());
    }
    return count;
  }

  static double[] kotlin() throws Exception {
    return TaskSwitch.measure(Coroutines::rallyWithSelect);
  }
}
