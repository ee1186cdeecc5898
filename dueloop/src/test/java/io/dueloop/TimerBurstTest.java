package io.dueloop;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Very many timers that fall due together are one batch, as a few are. */
class TimerBurstTest {
  private static final int COUNT = 50_000;
  private static final long FIRST = ofSeconds(1).toNanos();
  private static final long APART = 1_000;
  private static final Duration BUSY = ofSeconds(2);

  private final VirtualClock clock = new VirtualClock();
  private final EventLoop loop = EventLoop.builder().clock(clock).build();
  private final TimerHandle[] timers = new TimerHandle[COUNT];
  private final List<Integer> fired = new ArrayList<>();

  @AfterEach
  void close() {
    loop.close();
  }

  /** Sets them out of order, and lets all fall due. */
  private void burst(IntConsumer callback) {
    burst(callback, BUSY);
  }

  private void burst(IntConsumer callback, Duration busy) {
    for (int i = 0; i < COUNT; i++) {
      int id = i * 7919 % COUNT;
      timers[id] =
          loop.callAt(
              FIRST + id * APART,
              () -> {
                fired.add(id);
                callback.accept(id);
              });
    }
    clock.advance(busy);
  }

  private static List<Integer> range(int from, int to) {
    return IntStream.range(from, to).boxed().toList();
  }

  @Test
  void whatTheFirstTimerSchedulesRunsAfterTheLast() {
    burst(
        id -> {
          if (id == 0) {
            loop.callAt(0, () -> fired.add(COUNT + 1));
            loop.callSoon(() -> fired.add(COUNT));
          }
        });
    loop.runUntilIdle();
    assertThat(fired).isEqualTo(range(0, COUNT + 2));
  }

  @Test
  void theFirstTimerMayCancelOrMoveAnyOther() {
    burst(
        id -> {
          if (id == 0) {
            assertThat(timers[COUNT - 1].cancel()).isTrue();
            timers[COUNT - 3].rescheduleAt(0);
            timers[COUNT - 2].rescheduleAfter(ofMillis(1));
            loop.callSoon(() -> fired.add(-1));
          }
        });
    loop.runUntilIdle();
    assertThat(fired.subList(0, COUNT - 3)).isEqualTo(range(0, COUNT - 3));
    assertThat(fired.subList(COUNT - 3, fired.size())).containsExactly(-1, COUNT - 3, COUNT - 2);
    assertThat(loop.stats().pendingTimers()).isZero();
  }

  @Test
  void theStatsCountThemAllBeforeTheFirstRuns() {
    List<LoopStats> seen = new ArrayList<>();
    burst(
        id -> {
          if (id == 0) {
            timers[COUNT - 1].cancel();
            seen.add(loop.stats());
          }
        });
    loop.runUntilIdle();
    LoopStats stats = seen.get(0);
    assertThat(stats.pendingTimers()).isZero();
    assertThat(stats.backlog()).isEqualTo(COUNT - 1);
    assertThat(stats.dueTimers()).isEqualTo(COUNT);
    assertThat(stats.totalLateness())
        .isEqualTo(
            ofNanos(
                IntStream.range(0, COUNT)
                    .mapToLong(id -> BUSY.toNanos() - FIRST - id * APART)
                    .sum()));
  }

  @Test
  void aRunWhoseEndPassesInMidBurstTakesOnlyTheTimersUpToThatEnd() {
    burst(id -> {}, Duration.ZERO);
    loop.callSoon(() -> clock.advance(BUSY));
    loop.runFor(ofNanos(FIRST + (COUNT - 10_001) * APART));
    assertThat(fired).isEqualTo(range(0, COUNT - 10_000));
    assertThat(timers[COUNT - 1].cancel()).isTrue();
    assertThat(loop.stats().pendingTimers()).isEqualTo(9_999);
    loop.runUntilIdle();
    assertThat(fired).isEqualTo(range(0, COUNT - 1));
  }

  @Test
  void thoseWithOneDeadlineRunInTheOrderInWhichTheyWereSet() {
    for (int id : range(0, 2 * COUNT)) {
      loop.callAt(FIRST, () -> fired.add(id));
    }
    loop.callAt(2 * FIRST, () -> fired.add(2 * COUNT));
    loop.runUntilIdle();
    assertThat(fired).isEqualTo(range(0, 2 * COUNT + 1));
  }
}
