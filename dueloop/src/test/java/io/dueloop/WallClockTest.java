package io.dueloop;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.testing.LoopFixture;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class WallClockTest extends LoopFixture {
  /** Its nanoseconds wrap around after 5 seconds. */
  private static final class SteppingClock implements LoopClock {
    long nanos = Long.MAX_VALUE - 5_000_000_000L;
    Instant instant = Instant.EPOCH;

    @Override
    public long nanos() {
      return nanos;
    }

    @Override
    public Instant instant() {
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
}
