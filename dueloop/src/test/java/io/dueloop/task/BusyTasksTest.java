package io.dueloop.task;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.TaskThreads;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnEachKind;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tasks that always have a next step pass the baton among themselves, yet each run ends. */
@OnEachKind
class BusyTasksTest extends LoopFixture {
  private int steps;

  BusyTasksTest(TaskThreads threads) {
    super(threads);
  }

  @BeforeEach
  void spawnTwoThatNeverWait() {
    for (int i = 0; i < 2; i++) {
      Async.spawn(
          loop,
          () -> {
            while (true) {
              steps++;
              clock.advance(ofMillis(1));
              Async.sleep(Duration.ZERO);
            }
          });
    }
  }

  @Test
  void runOnceGivesEachOneStep() {
    for (int run = 1; run <= 3; run++) {
      loop.runOnce();
      assertThat(steps).isEqualTo(2 * run);
    }
  }

  @Test
  void aTimerRunsBetweenThemAndItsStopEndsTheRun() {
    loop.callLater(ofMillis(20), loop::stop);
    loop.runForever();
    assertThat(steps).isEqualTo(22);
    assertThat(loop.stats().iterations()).isEqualTo(11);
  }

  @Test
  void runForEndsOnceItsFollowUpsHaveHadTheirShare() {
    loop.runFor(ofMillis(20));
    assertThat(steps).isBetween(20, 250);
  }
}
