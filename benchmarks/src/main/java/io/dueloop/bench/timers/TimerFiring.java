package io.dueloop.bench.timers;

import static java.time.Duration.ofSeconds;

import io.dueloop.bench.harness.Meter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Timers that fire. */
final class TimerFiring {
  private static final int COUNT = 1_000_000;
  private static final int SECOND = 1_000_000_000;

  private TimerFiring() {}

  /** One callback for all the timers of a round. */
  private static final class Tally implements Runnable {
    final CompletableFuture<Long> lastAt = new CompletableFuture<>();
    long firstAt;
    private int runs;

    @Override
    public void run() {
      if (runs++ == 0) {
        firstAt = System.nanoTime();
      } else if (runs == COUNT) {
        lastAt.complete(System.nanoTime());
      }
    }
  }

  static double[] spread(Supplier<Scheduler> factory) throws Exception {
    Scheduler scheduler = factory.get();
    SplittableRandom random = new SplittableRandom(1);
    Meter.Round round =
        () -> {
          Tally tally = new Tally();
          scheduler.execute(
              () -> {
                for (int i = 0; i < COUNT; i++) {
                  scheduler.after(random.nextInt(SECOND), tally);
                }
              });
          tally.lastAt.join();
          return COUNT;
        };
    Meter.repeat(round, ofSeconds(2));
    double cpu = Meter.repeat(round, ofSeconds(2))[0];
    Audit audit = new Audit();
    scheduler.execute(
        () -> IntStream.range(0, COUNT).forEach(i -> audit.set(scheduler, random.nextInt(SECOND))));
    audit.tally.lastAt.join();
    return new double[] {cpu, 100.0 * audit.early / COUNT, 100.0 * audit.outOfOrder / COUNT};
  }

  /** A round of its own, since it reads the clock. A deadline lies between two readings. */
  private static final class Audit {
    final Tally tally = new Tally();
    int early;
    int outOfOrder;
    private long latestRun = System.nanoTime();

    void set(Scheduler scheduler, long delay) {
      long earliest = System.nanoTime() + delay;
      long[] latest = {Long.MAX_VALUE};
      scheduler.after(
          delay,
          () -> {
            early += System.nanoTime() < earliest ? 1 : 0;
            outOfOrder += latest[0] < latestRun ? 1 : 0;
            latestRun = Math.max(latestRun, earliest);
            tally.run();
          });
      latest[0] = System.nanoTime() + delay;
    }
  }

  /** The timers share one delay, and all are due by the time the thread is free again. */
  static double[] burst(Supplier<Scheduler> factory) {
    Scheduler scheduler = factory.get();
    double[] figures = {};
    for (int round = 0; round < 3; round++) {
      Tally tally = new Tally();
      long[] freeAt = {0};
      scheduler.execute(
          () -> {
            for (int i = 0; i < COUNT; i++) {
              scheduler.after(SECOND / 10, tally);
            }
            long allDue = System.nanoTime() + SECOND / 10;
            System.gc();
            while ((freeAt[0] = System.nanoTime()) < allDue) {
              LockSupport.parkNanos(allDue - freeAt[0]);
            }
          });
      long lastAt = tally.lastAt.join();
      figures = new double[] {(tally.firstAt - freeAt[0]) / 1e6, (lastAt - freeAt[0]) / 1e6};
    }
    return figures;
  }

  static double[] lateness(Supplier<Scheduler> factory) {
    Scheduler scheduler = factory.get();
    scheduler.execute(
        () -> {
          try {
            scheduler.listen();
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
    new Chain(scheduler, 5_000, 1, 200_000).measure(); // Short delays, to warm up quickly.
    return new Chain(scheduler, 600, 200_000, 5_000_000).measure();
  }

  /** Each timer sets the next. */
  private static final class Chain implements Runnable {
    private final SplittableRandom random = new SplittableRandom(1);
    private final CompletableFuture<Double> share = new CompletableFuture<>();
    private final Scheduler scheduler;
    private final double[] micros;
    private final int shortest;
    private final int longest;
    private int runs;
    private long due;
    private long started;
    private long cpuAtStart;

    Chain(Scheduler scheduler, int count, int shortest, int longest) {
      this.scheduler = scheduler;
      this.micros = new double[count];
      this.shortest = shortest;
      this.longest = longest;
    }

    double[] measure() {
      scheduler.execute(
          () -> {
            cpuAtStart = threadCpu();
            started = System.nanoTime();
            setNext();
          });
      double percent = 100 * share.join();
      Meter.check(Meter.quantile(micros, 0) >= 0, "a timer ran early");
      return new double[] {Meter.quantile(micros, 0.5), Meter.quantile(micros, 0.99), percent};
    }

    private void setNext() {
      int delay = random.nextInt(shortest, longest);
      due = System.nanoTime() + delay;
      scheduler.after(delay, this);
    }

    @Override
    public void run() {
      micros[runs++] = (System.nanoTime() - due) / 1e3;
      if (runs < micros.length) {
        setNext();
      } else {
        share.complete((double) (threadCpu() - cpuAtStart) / (System.nanoTime() - started));
      }
    }

    private static long threadCpu() {
      return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }
  }
}
