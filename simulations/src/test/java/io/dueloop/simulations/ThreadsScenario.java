package io.dueloop.simulations;

import static io.dueloop.sim.Fault.Kind.CLOCK_SKEW;
import static io.dueloop.sim.Fault.Kind.KILL;
import static io.dueloop.sim.Fault.Kind.PAUSE;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import java.time.Duration;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;

/** Executors and a timer add to a total, for which another thread waits at a monitor. */
public final class ThreadsScenario implements Simulation.Scenario {
  private final boolean racy;

  /** With a planted race, if asked: the total is read and written under two holds of its lock. */
  ThreadsScenario(boolean racy) {
    this.racy = racy;
  }

  @Override
  public void setUp(Simulation sim) {
    SimHost counter = sim.process("counter", Counter.class, Boolean.toString(racy));
    sim.client(
        "watcher",
        host -> {
          sim.awaitCalm();
          while (counter.isUp()) {
            Thread.sleep(500);
          }
        });
    sim.chaos(Duration.ofSeconds(5), KILL, PAUSE, CLOCK_SKEW);
  }

  public static final class Counter {
    private static final int ROUNDS = 20;
    private static final int ADDITIONS = 3 * ROUNDS;

    private int total;
    private int finished;

    private Counter() {}

    public static void main(String[] arguments) throws InterruptedException {
      Counter counter = new Counter();
      Runnable add = Boolean.parseBoolean(arguments[0]) ? counter::add : counter::addAtOnce;
      Timer timer = new Timer(true);
      try (ScheduledExecutorService pool = Executors.newScheduledThreadPool(3)) {
        for (int round = 0; round < ROUNDS; round++) {
          long delay = 250L * round + ThreadLocalRandom.current().nextInt(2);
          pool.schedule(add, delay, MILLISECONDS);
          CompletableFuture.runAsync(add, CompletableFuture.delayedExecutor(delay, MILLISECONDS));
          timer.schedule(
              new TimerTask() {
                @Override
                public void run() {
                  add.run();
                }
              },
              delay);
        }
        counter.check();
      }
    }

    private synchronized void addAtOnce() {
      add();
    }

    private void add() {
      finish(total() + 1);
    }

    private synchronized int total() {
      return total;
    }

    private synchronized void finish(int newTotal) {
      total = newTotal;
      finished++;
      notifyAll();
    }

    private synchronized void check() throws InterruptedException {
      while (finished < ADDITIONS) {
        wait();
      }
      if (total != ADDITIONS) {
        throw new AssertionError("An addition is lost.");
      }
    }
  }
}
