package io.dueloop.bench.tasks;

import io.dueloop.EventLoop;
import io.dueloop.bench.harness.Fixtures;
import io.dueloop.bench.harness.Meter;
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
public final class TaskSwitch {
  private static final int RALLIES = 100_000;

  /** Plays that many rallies, and returns how often the ball came back. */
  interface Game {
    int play(int rallies) throws Exception;
  }

  interface Queue {
    void put(Object ball) throws Exception;

    Object take() throws Exception;
  }

  private TaskSwitch() {}

  public static double[] dueloop() throws Exception {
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
    ContextInternal context = ((VertxInternal) Fixtures.newVertx()).createVirtualThreadContext();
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

  static double[] kotlin() throws Exception {
    return measure(Coroutines::rally);
  }

  static double[] measure(Executor spawn, Supplier<Queue> queues) throws Exception {
    return measure(
        rallies -> {
          Queue there = queues.get();
          Queue back = queues.get();
          FutureTask<Integer> server = new FutureTask<>(() -> serve(there, back, rallies));
          spawn.execute(new FutureTask<>(() -> answer(there, back, rallies)));
          spawn.execute(server);
          return server.get();
        });
  }

  /** The CPU time of one pass, which is half a rally. */
  static double[] measure(Game game) throws Exception {
    return Meter.cpuOnly(
        Meter.steady(
            () -> {
              Meter.check(game.play(RALLIES) == RALLIES, "the ball was lost");
              return 2 * RALLIES;
            }));
  }

  private static int serve(Queue there, Queue back, int rallies) throws Exception {
    Object ball = new Object();
    int returned = 0;
    for (int i = 0; i < rallies; i++) {
      there.put(ball);
      returned += back.take() == ball ? 1 : 0;
    }
    return returned;
  }

  private static int answer(Queue there, Queue back, int rallies) throws Exception {
    for (int i = 0; i < rallies; i++) {
      back.put(there.take());
    }
    return rallies;
  }
}
