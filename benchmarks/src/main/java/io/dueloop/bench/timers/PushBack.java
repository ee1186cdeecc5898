package io.dueloop.bench.timers;

import static java.time.Duration.ofSeconds;

import io.dueloop.EventLoop;
import io.dueloop.TimerHandle;
import io.dueloop.bench.harness.Meter;
import java.time.Duration;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

/** Idle time-outs, each of which is pushed back whenever its connection is active. */
final class PushBack {
  private static final int COUNT = 100_000;
  private static final int TURN = 1000;
  private static final Duration IDLE = ofSeconds(30);

  private PushBack() {}

  static double[] rescheduling() throws Exception {
    EventLoop loop = EventLoop.builder().build().start();
    Scheduler scheduler = new LoopScheduler(loop);
    AtomicLong fired = new AtomicLong();
    Runnable callback = fired::incrementAndGet;
    TimerHandle[] timers = new TimerHandle[COUNT];
    scheduler.inTurns(1, () -> Arrays.setAll(timers, i -> loop.callLater(IDLE, callback)));
    long set = loop.time();
    double[] figures = measure(scheduler, i -> timers[i].rescheduleAfter(IDLE));
    Meter.check(
        fired.get() == 0 && timers[0].when() > set + IDLE.toNanos(), "no timer was pushed back");
    return figures;
  }

  /** A connection that only notes its deadline, for some timer to look at later. */
  private static final class Connection {
    long deadline;
    boolean closed;
  }

  /** It never waits for the connection's memory, as whatever checks a handle must. */
  static double[] storing() throws Exception {
    long idle = IDLE.toNanos();
    return noting(connection -> connection.deadline = System.nanoTime() + idle);
  }

  static double[] checkingAndStoring() throws Exception {
    long idle = IDLE.toNanos();
    return noting(
        connection -> {
          if (!connection.closed) {
            connection.deadline = System.nanoTime() + idle;
          }
        });
  }

  private static double[] noting(Consumer<Connection> pushBack) throws Exception {
    Connection[] connections = new Connection[COUNT];
    Arrays.setAll(connections, i -> new Connection());
    double[] figures = measure(new NoScheduler(), i -> pushBack.accept(connections[i]));
    Meter.check(connections[0].deadline != 0, "no deadline was stored");
    return figures;
  }

  private static double[] measure(Scheduler scheduler, IntConsumer pushBack) throws Exception {
    SplittableRandom random = new SplittableRandom(1);
    Runnable turn =
        () -> {
          for (int i = 0; i < TURN; i++) {
            pushBack.accept(random.nextInt(COUNT));
          }
        };
    return Meter.cpuOnly(
        Meter.steady(
            () -> {
              scheduler.inTurns(TURN, turn);
              return TURN * TURN;
            }));
  }
}
