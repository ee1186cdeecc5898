package io.dueloop.bench.tasks;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;

import io.dueloop.EventLoop;
import io.dueloop.bench.harness.Meter;
import io.dueloop.task.Action;
import io.dueloop.task.Async;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;

/** Many tasks that start, sleep and end. */
final class Sleepers {
  private static final int COUNT = 200_000;

  /**
   * Starts all the tasks. Each counts {@code asleep} down, sleeps, and counts {@code done} down.
   */
  private interface Starter {
    void start(Duration nap, CountDownLatch asleep, CountDownLatch done);
  }

  private Sleepers() {}

  static double[] dueloop() throws Exception {
    EventLoop loop = EventLoop.create().start();
    return measure(
        (nap, asleep, done) ->
            loop.execute(
                () -> {
                  Action<RuntimeException> body =
                      () -> {
                        asleep.countDown();
                        Async.sleep(nap);
                        done.countDown();
                      };
                  for (int i = 0; i < COUNT; i++) {
                    Async.spawn(body);
                  }
                }));
  }

  static double[] virtualThreads() throws Exception {
    return measure(
        (nap, asleep, done) -> {
          Runnable body =
              () -> {
                asleep.countDown();
                try {
                  Thread.sleep(nap);
                  done.countDown();
                } catch (InterruptedException e) {
                  throw new IllegalStateException(e);
                }
              };
          for (int i = 0; i < COUNT; i++) {
            Thread.startVirtualThread(body);
          }
        });
  }

  static double[] kotlin() throws Exception {
    return measure((nap, asleep, done) -> Coroutines.startSleepers(COUNT, nap, asleep, done));
  }

  private static double[] measure(Starter starter) throws Exception {
    Meter.Round round =
        () -> {
          CountDownLatch done = new CountDownLatch(COUNT);
          starter.start(ofSeconds(1), new CountDownLatch(COUNT), done);
          done.await();
          return COUNT;
        };
    Meter.repeat(round, ofSeconds(7));
    double cpu = Meter.repeat(round, ofSeconds(4))[0];
    weigh(starter); // A stack is larger while its methods are not compiled.
    return new double[] {weigh(starter), cpu};
  }

  private static double weigh(Starter starter) throws InterruptedException {
    long before = Meter.liveBytes();
    CountDownLatch asleep = new CountDownLatch(COUNT);
    starter.start(ofHours(1), asleep, new CountDownLatch(COUNT));
    asleep.await();
    return (Meter.liveBytes() - before) / (double) COUNT;
  }
}
