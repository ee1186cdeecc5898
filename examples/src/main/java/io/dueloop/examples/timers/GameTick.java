package io.dueloop.examples.timers;

import io.dueloop.EventLoop;
import io.dueloop.task.Async;
import java.time.Duration;
import java.util.Locale;
import java.util.LongSummaryStatistics;

/**
 * A game's fixed step at 60 Hz. Each deadline comes from the tick's number, so neither lateness nor
 * rounding adds up. After a stall it catches up, but by a few ticks only: {@code callEvery} would
 * make up for one tick, or for all of them.
 */
final class GameTick {
  private static final int PER_SECOND = 60;
  private static final long SECOND = Duration.ofSeconds(1).toNanos();
  private static final int MAX_CATCH_UP = 5;

  private final EventLoop loop = EventLoop.current();
  private final long start = loop.time();
  private long tick;

  /** Suspends until the next tick is due, and returns how many nanoseconds late that is. */
  long awaitTick() {
    // With a past deadline this still yields, so catching up starves nothing else on the loop.
    Async.sleepUntil(deadline(++tick));
    long now = loop.time();
    while (deadline(tick + MAX_CATCH_UP) <= now) {
      tick++;
    }
    return now - deadline(tick);
  }

  private long deadline(long number) {
    return start + number * SECOND / PER_SECOND;
  }

  public static void main(String[] args) {
    Async.run(GameTick::play);
  }

  private static void play() {
    GameTick game = new GameTick();
    game.loop.callLater(Duration.ofMillis(1300), GameTick::stall);
    for (int second = 1; second <= 3; second++) {
      LongSummaryStatistics late = new LongSummaryStatistics();
      while (game.tick < (long) second * PER_SECOND) {
        late.accept(game.awaitTick()); // A game would now move its world on by 1/60 s.
      }
      System.out.printf(
          Locale.ROOT,
          "second %d: %d ticks, late by %.2f ms on average and %.2f ms at worst%n",
          second,
          late.getCount(),
          late.getAverage() / 1e6,
          late.getMax() / 1e6);
    }
  }

  private static void stall() {
    System.out.println("a callback blocks the loop for 300 ms");
    try {
      Thread.sleep(300);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
