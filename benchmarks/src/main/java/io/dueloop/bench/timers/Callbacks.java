package io.dueloop.bench.timers;

import io.dueloop.EventLoop;
import io.dueloop.bench.harness.Meter;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Plain callbacks, from the loop itself and from another thread. */
final class Callbacks {
  private static final int CHAINS = 1000;
  private static final int ROUND = 2_000_000;

  /** The sender keeps at most two batches ahead, as one with back-pressure would. */
  private static final int BATCH = 50_000;

  private Callbacks() {}

  static double[] chains(Supplier<Scheduler> factory) throws Exception {
    Scheduler scheduler = factory.get();
    return chains(scheduler, scheduler);
  }

  static double[] chainsWithHandles() throws Exception {
    EventLoop loop = EventLoop.create().start();
    return chains(loop, loop::callSoon);
  }

  private static double[] chains(Executor outside, Executor inside) throws Exception {
    return Meter.cpuOnly(
        Meter.steady(
            () -> {
              CountDownLatch done = new CountDownLatch(CHAINS);
              outside.execute(
                  () ->
                      IntStream.range(0, CHAINS)
                          .forEach(i -> inside.execute(new Chain(inside, done))));
              done.await();
              return ROUND;
            }));
  }

  private static final class Chain implements Runnable {
    private final Executor executor;
    private final CountDownLatch done;
    private int left = ROUND / CHAINS;

    Chain(Executor executor, CountDownLatch done) {
      this.executor = executor;
      this.done = done;
    }

    @Override
    public void run() {
      if (--left > 0) {
        executor.execute(this);
      } else {
        done.countDown();
      }
    }
  }

  static double[] handOffs(Supplier<Scheduler> factory) throws Exception {
    Scheduler scheduler = factory.get();
    return Meter.steady(
        () -> {
          long[] runs = new long[32]; // The middle one has a cache line to itself.
          Runnable count = () -> runs[16]++;
          Semaphore batches = new Semaphore(2);
          for (int sent = 0; sent < ROUND; sent += BATCH) {
            batches.acquire();
            send(scheduler, count);
            scheduler.execute(batches::release);
          }
          batches.acquire(2);
          Meter.check(runs[16] == ROUND, "hand-offs were lost");
          return ROUND;
        });
  }

  private static void send(Executor executor, Runnable callback) {
    for (int i = 0; i < BATCH; i++) {
      executor.execute(callback);
    }
  }
}
