package io.dueloop.bench;

import io.dueloop.EventLoop;
import io.dueloop.sync.AsyncQueue;
import io.dueloop.task.Async;
import io.vertx.core.Promise;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.internal.VertxInternal;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Supplier;

/** Two tasks pass a ball back and forth through two queues. Each pass is one switch. */
final class TaskSwitch {
  private static final int RALLIES = 100_000;

  private interface Queue {
    void put(Object ball) throws Exception;

    Object take() throws Exception;
  }

  private TaskSwitch() {}

  static double[] dueloop() throws Exception {
    EventLoop loop = EventLoop.create().start();
    return measure(
        body -> Async.submit(loop, body::run),
        () ->
            new Queue() {
              private final AsyncQueue<Object> queue = new AsyncQueue<>();

              @Override
              public void put(Object ball) {
                queue.put(ball);
              }

              @Override
              public Object take() {
                return queue.take();
              }
            });
  }

  static double[] virtualThreads() throws Exception {
    return measure(
        Thread::startVirtualThread,
        () ->
            new Queue() {
              private final BlockingQueue<Object> queue = new LinkedBlockingQueue<>();

              @Override
              public void put(Object ball) {
                queue.add(ball);
              }

              @Override
              public Object take() throws InterruptedException {
                return queue.take();
              }
            });
  }

  /** Vert.x has no queue to await, so this is the least that serves: one promise at a time. */
  static double[] vertx() throws Exception {
    ContextInternal context =
        ((VertxInternal) VertxScheduler.newVertx()).createVirtualThreadContext();
    return measure(
        body -> context.runOnContext(nothing -> body.run()),
        () ->
            new Queue() {
              private Promise<Object> next = Promise.promise();

              @Override
              public void put(Object ball) {
                next.complete(ball);
              }

              @Override
              public Object take() {
                Object ball = next.future().await();
                next = Promise.promise();
                return ball;
              }
            });
  }

  private static double[] measure(Executor spawn, Supplier<Queue> queues) throws Exception {
    return Meter.cpuOnly(
        Meter.steady(
            () -> {
              Queue there = queues.get();
              Queue back = queues.get();
              FutureTask<Integer> server = new FutureTask<>(() -> serve(there, back));
              spawn.execute(new FutureTask<>(() -> answer(there, back)));
              spawn.execute(server);
              Meter.check(server.get() == RALLIES, "the ball was lost");
              return 2 * RALLIES;
            }));
  }

  private static int serve(Queue there, Queue back) throws Exception {
    Object ball = new Object();
    int returned = 0;
    for (int i = 0; i < RALLIES; i++) {
      there.put(ball);
      returned += back.take() == ball ? 1 : 0;
    }
    return returned;
  }

  private static int answer(Queue there, Queue back) throws Exception {
    for (int i = 0; i < RALLIES; i++) {
      back.put(there.take());
    }
    return RALLIES;
  }
}
