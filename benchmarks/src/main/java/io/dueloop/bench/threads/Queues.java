package io.dueloop.bench.threads;

import io.dueloop.bench.harness.Meter;
import io.dueloop.sync.SharedQueue;
import io.dueloop.task.Async;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;

/** One producer and one consumer, with a bounded queue between them. The caller consumes. */
final class Queues {
  private static final int ROUND = 20_000;

  private interface Sink {
    void put(Integer item) throws InterruptedException;
  }

  private Queues() {}

  static long loopToLoop(int capacity) throws Exception {
    SharedQueue<Integer> queue = new SharedQueue<>(capacity);
    Others.LOOP.execute(() -> Async.spawn(() -> produce(queue::put)));
    return consume(queue::take);
  }

  static long threadToLoop(int capacity) throws Exception {
    SharedQueue<Integer> queue = new SharedQueue<>(capacity);
    Others.PLATFORM_THREADS.submit(() -> produce(queue::putBlocking));
    return consume(queue::take);
  }

  static long virtualToVirtual(int capacity) throws Exception {
    return from(Others.VIRTUAL_THREADS, capacity);
  }

  static long platformToVirtual(int capacity) throws Exception {
    return from(Others.PLATFORM_THREADS, capacity);
  }

  private static long from(ExecutorService producer, int capacity) throws Exception {
    BlockingQueue<Integer> queue = new ArrayBlockingQueue<>(capacity);
    producer.submit(() -> produce(queue::put));
    return consume(queue::take);
  }

  /** The items are small enough to need no box of their own. */
  private static int produce(Sink sink) throws InterruptedException {
    for (int i = 0; i < ROUND; i++) {
      sink.put(i % 100);
    }
    return ROUND;
  }

  private static long consume(Callable<Integer> source) throws Exception {
    for (int i = 0; i < ROUND; i++) {
      Meter.check(source.call() == i % 100, "an item was lost or out of order");
    }
    return ROUND;
  }
}
