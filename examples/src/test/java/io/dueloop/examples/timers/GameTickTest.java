package io.dueloop.examples.timers;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.dueloop.EventLoop;
import io.dueloop.VirtualClock;
import io.dueloop.junit.LoopTest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

class GameTickTest {
  @LoopTest
  void sixHundredTicksTakeTenSecondsToTheNanosecond(VirtualClock clock) {
    GameTick game = new GameTick();
    for (int i = 0; i < 600; i++) {
      clock.advance(Duration.ofMillis(10)); // The work of a step.
      assertEquals(0, game.awaitTick());
    }
    assertEquals(Duration.ofSeconds(10).toNanos(), EventLoop.current().time());
  }

  @LoopTest
  void makesUpForEveryTickOfAShortStall(VirtualClock clock) {
    GameTick game = new GameTick();
    clock.advance(Duration.ofMillis(40));
    assertEquals(List.of(23L, 6L, 0L), millisLate(game, 3));
    assertEquals(Duration.ofMillis(50).toNanos(), EventLoop.current().time());
  }

  @LoopTest
  void makesUpForFiveTicksOfALongStallAndKeepsItsBeat(VirtualClock clock) {
    GameTick game = new GameTick();
    clock.advance(Duration.ofMillis(1010));
    assertEquals(List.of(76L, 60L, 43L, 26L, 10L, 0L, 0L, 0L), millisLate(game, 8));
    assertEquals(Duration.ofMillis(1050).toNanos(), EventLoop.current().time());
  }

  private static List<Long> millisLate(GameTick game, int ticks) {
    List<Long> late = new ArrayList<>();
    for (int i = 0; i < ticks; i++) {
      late.add(game.awaitTick() / 1_000_000);
    }
    return late;
  }
}
