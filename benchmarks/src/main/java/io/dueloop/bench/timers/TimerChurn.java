package io.dueloop.bench.timers;

import static java.time.Duration.ofMillis;

import io.dueloop.bench.harness.Meter;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Timers that are cancelled before they are due, as time-outs mostly are. */
final class TimerChurn {
  private static final int TURN = 1000;
  private static final int MILLION = 1_000_000;
  private static final long SECOND = 1_000_000_000;

  private final SplittableRandom random = new SplittableRandom(1);
  private final AtomicLong fired = new AtomicLong();
  private final Runnable callback = fired::incrementAndGet;
  private final Scheduler scheduler;
  private final int size;
  private final boolean oneDelay;
  private int oldest;
  private long set;
  private long cancelled;

  private TimerChurn(Scheduler scheduler, int size, boolean oneDelay) {
    this.scheduler = scheduler;
    this.size = size;
    this.oneDelay = oneDelay;
    scheduler.reserveSlots(size);
    fill();
  }

  static double[] random(Supplier<Scheduler> scheduler, int size) throws Exception {
    return new TimerChurn(scheduler.get(), size, false).churn();
  }

  static double[] oldest(Supplier<Scheduler> scheduler, int size) throws Exception {
    return new TimerChurn(scheduler.get(), size, true).churn();
  }

  private void fill() {
    inTurns(size, TURN, () -> set(next()));
  }

  private double[] churn() throws Exception {
    int round = Math.clamp(size, MILLION / 10, 2 * MILLION);
    double[] figures =
        Meter.steady(
            () -> {
              inTurns(round, TURN, this::replaceOne);
              return round;
            },
            ofMillis(size < MILLION ? 1500 : 4000));
    // Were one to fire, Agrona would reuse its id, and the count could be off by that.
    inTurns(Math.min(size, MILLION / 10), TURN, () -> cancel(next()));
    long expected = set - size + Math.min(size, MILLION / 10);
    Meter.check(cancelled <= expected && cancelled + fired.get() >= expected, "timers were lost");
    return Meter.cpuOnly(figures);
  }

  private void replaceOne() {
    int slot = oneDelay ? next() : random.nextInt(size);
    cancel(slot);
    set(slot);
  }

  private int next() {
    oldest = oldest + 1 == size ? 0 : oldest + 1;
    return oldest;
  }

  private void set(int slot) {
    scheduler.set(slot, oneDelay ? 30 * SECOND : delay(random), callback);
    set++;
  }

  private void cancel(int slot) {
    cancelled += scheduler.cancel(slot) ? 1 : 0;
  }

  private static long delay(SplittableRandom random) {
    return 10 * SECOND + (long) (random.nextDouble() * 60 * SECOND);
  }

  private void inTurns(int count, int perTurn, Runnable operation) {
    scheduler.inTurns(
        count / perTurn,
        () -> {
          for (int i = 0; i < perTurn; i++) {
            operation.run();
          }
        });
  }

  /** The longest time from the start of one turn to that of the next. */
  static double[] longestPause(Supplier<Scheduler> scheduler) {
    TimerChurn churn = new TimerChurn(scheduler.get(), MILLION, false);
    churn.cancelAll();
    churn.fill();
    System.gc();
    return new double[] {churn.cancelAll() / 1e6};
  }

  private long cancelAll() {
    long[] last = {System.nanoTime()};
    long[] longest = {0};
    scheduler.inTurns(
        size / 100,
        () -> {
          long now = System.nanoTime();
          longest[0] = Math.max(longest[0], now - last[0]);
          last[0] = now;
          for (int i = 0; i < 100; i++) {
            cancel(next());
          }
        });
    Meter.check(cancelled + fired.get() == set, "timers were lost");
    return longest[0];
  }

  static double[] footprint(Supplier<Scheduler> factory) throws InterruptedException {
    long before = Meter.liveBytes();
    Scheduler scheduler = factory.get();
    SplittableRandom random = new SplittableRandom(1);
    AtomicLong fired = new AtomicLong();
    Runnable callback = fired::incrementAndGet;
    scheduler.inTurns(MILLION, () -> scheduler.after(delay(random), callback));
    Thread.sleep(1200); // HashedWheelTimer files 100,000 new timers in each tick.
    double bytes = (Meter.liveBytes() - before) / (double) MILLION;
    Meter.check(fired.get() == 0, "timers fired before they were weighed");
    return new double[] {bytes};
  }
}
