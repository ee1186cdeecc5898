package io.dueloop;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.testing.LoopFixture;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WallClockTest extends LoopFixture {
  /** Its nanoseconds wrap around after 5 seconds. */
  private static final class SteppingClock implements LoopClock {
    long nanos = Long.MAX_VALUE - 5_000_000_000L;
    Instant instant = Instant.EPOCH;
    int looks;

    @Override
    public long nanos() {
      return nanos;
    }

    @Override
    public Instant instant() {
      looks++;
      return instant;
    }
  }

  private final SteppingClock stepping = new SteppingClock();
  private final EventLoop stepped = build(EventLoop.builder().clock(stepping));

  private void pass(int seconds) {
    for (int i = 0; i < seconds; i++) {
      stepping.nanos += 1_000_000_000;
      stepping.instant = stepping.instant.plusSeconds(1);
      stepped.runOnce();
    }
  }

  @Test
  void anOrdinaryTimerIgnoresStepsOfTheWallClock() {
    stepped.callLater(ofSeconds(10), () -> log.add("at " + stepped.time()));
    stepping.instant = stepping.instant.plus(ofHours(1));
    pass(4);
    stepping.instant = stepping.instant.minus(ofHours(2));
    pass(20);
    assertThat(log).containsExactly("at 10000000000");
  }

  @Test
  void aWallTimerFollowsStepsBothWaysWithinASecond() {
    stepped.callAtWallClock(Instant.ofEpochSecond(10), () -> log.add("ran"));
    stepping.instant = stepping.instant.minus(ofHours(1));
    pass(20);
    assertThat(log).isEmpty();
    stepping.instant = stepping.instant.plus(ofHours(1));
    pass(1);
    assertThat(log).containsExactly("ran");
  }

  @Test
  void timeNeverDecreasesEvenIfTheClockDoes() {
    pass(2);
    assertThat(stepped.time()).isEqualTo(2_000_000_000L);
    stepping.nanos -= 1_000_000_000;
    assertThat(stepped.time()).isEqualTo(2_000_000_000L);
  }

  @Test
  void inVirtualTimeAYearAheadIsOneJump() {
    Instant start = Instant.parse("2030-01-01T00:00:00Z");
    VirtualClock dated = new VirtualClock(start);
    EventLoop virtual = build(EventLoop.builder().clock(dated));
    virtual.callAtWallClock(start.plus(Duration.ofDays(365)), () -> log.add("" + dated.instant()));
    virtual.runUntilIdle();
    assertThat(log).containsExactly("2031-01-01T00:00:00Z");
    assertThat(virtual.stats().iterations()).isEqualTo(1);
  }

  @Test
  void timersRunByInstantAndEqualInstantsInTheOrderOfScheduling() {
    EventLoop real = realLoop();
    Instant soon = Instant.now().plusMillis(30);
    List<Integer> ran = new ArrayList<>();
    real.callAtWallClock(soon.plusNanos(1), () -> ran.add(1_000));
    IntStream.range(0, 1_000).forEach(i -> real.callAtWallClock(soon, () -> ran.add(i)));
    real.callAtWallClock(Instant.MIN, () -> ran.add(-1));
    real.runUntilIdle();
    assertThat(ran).isEqualTo(IntStream.rangeClosed(-1, 1_000).boxed().toList());
    assertThat(Instant.now()).isAfterOrEqualTo(soon);
  }

  @Test
  void idleTimersShareOneLookAtTheClock() {
    for (int i = 0; i < 10_000; i++) {
      stepped.callAtWallClock(Instant.ofEpochSecond(100 + i), () -> log.add("ran"));
    }
    stepping.looks = 0;
    pass(99);
    assertThat(stepping.looks).isEqualTo(99);
    assertThat(stepped.stats().dueTimers()).isZero();
    assertThat(stepped.stats().pendingTimers()).isEqualTo(10_000);
    pass(2);
    assertThat(log).hasSize(2);
  }

  @Test
  void aCancelledTimerLeavesTheLoopIdleAndClosingCancelsTheRest() {
    assertThat(stepped.callAtWallClock(Instant.MAX, () -> {}).cancel()).isTrue();
    stepped.runUntilIdle();
    Handle left = stepped.callAtWallClock(Instant.MAX, () -> {});
    stepped.close();
    assertThat(left.isCancelled()).isTrue();
  }
}
