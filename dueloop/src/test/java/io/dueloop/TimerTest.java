package io.dueloop;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.Threads;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TimerTest extends LoopFixture {
  @Test
  void timersRunByDeadlineAndTiesInTheOrderOfScheduling() {
    List<String> expected = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      loop.callAt(5_000_000, noting("tie" + i));
      loop.callLater(ofMillis(i % 2 == 0 ? 9 : 1), () -> {});
      expected.add("tie" + i + "@5");
    }
    loop.runUntilIdle();
    assertThat(log).isEqualTo(expected);
  }

  @Test
  void hugeDelaysSaturateAndNeverCome() {
    clock.advance(ofMillis(1));
    TimerHandle huge = loop.callLater(ofSeconds(Long.MAX_VALUE), noting("huge"));
    loop.callLater(Duration.ofNanos(Long.MAX_VALUE), noting("max"));
    loop.callLater(ofSeconds(Long.MIN_VALUE), noting("past"));
    loop.callLater(ofMillis(10), noting("soon"));
    loop.runUntilIdle();
    assertThat(log).containsExactly("past@1", "soon@11");
    assertThat(huge.when()).isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void cancelledTimersDoNotPileUp() {
    loop.callLater(ofSeconds(60), noting("live"));
    WeakReference<TimerHandle> first = new WeakReference<>(loop.callLater(ofHours(1), () -> {}));
    first.get().cancel();
    for (int i = 0; i < 1_000_000; i++) {
      byte[] payload = new byte[1024];
      loop.callLater(ofHours(1), () -> note(payload.length)).cancel();
    }
    assertThat(loop.stats().pendingTimers()).isEqualTo(1);
    Threads.assertCollected(first);
    loop.runUntilIdle();
    assertThat(log).containsExactly("live@60000");
  }

  @Test
  void cancelLetsGoOfTheCallbackAtOnce() {
    List<Function<Runnable, Handle>> ways =
        List.of(
            loop::callSoon,
            loop::callSoonThreadsafe,
            callback -> loop.callLater(ofHours(1), callback),
            callback -> loop.callEvery(ofHours(1), callback),
            callback -> loop.callAtWallClock(Instant.MAX, callback));
    for (Function<Runnable, Handle> way : ways) {
      Runnable[] callback = {noting("never")};
      WeakReference<Runnable> weak = new WeakReference<>(callback[0]);
      Handle handle = way.apply(callback[0]);
      callback[0] = null;
      assertThat(handle.isCancelled()).isFalse();
      assertThat(handle.cancel()).isTrue();
      Threads.assertCollected(weak);
      assertThat(handle.cancel()).isFalse();
      assertThat(handle.isCancelled()).isTrue();
    }
  }

  @Test
  void timerCancelledOrMovedEarlierInTheSameIterationDoesNotFire() {
    List<TimerHandle> later = new ArrayList<>();
    loop.callAt(1, () -> note(later.get(0).cancel() && later.get(1).rescheduleAt(7_000_000)));
    later.add(loop.callAt(1, noting("cancelled")));
    later.add(loop.callAt(1, noting("moved")));
    loop.runUntilIdle();
    assertThat(log).containsExactly("true@0", "moved@7");
  }

  @Test
  void aTimerThatRanIsNotCancelledAndCanRunAgain() {
    TimerHandle timer = loop.callLater(ofMillis(1), noting("ran"));
    loop.runUntilIdle();
    assertThat(timer.cancel()).isFalse();
    assertThat(timer.isCancelled()).isFalse();
    assertThat(timer.rescheduleAfter(ofMillis(2))).isTrue();
    loop.runUntilIdle();
    assertThat(log).containsExactly("ran@1", "ran@3");
  }

  @Test
  void aDelayCountsFromTheCallAndNotFromTheIteration() {
    loop.callSoon(
        () -> {
          clock.advance(ofMillis(100));
          loop.callLater(ofMillis(50), noting("fifty"));
          loop.callLater(Duration.ZERO, noting("zero"));
          loop.callLater(ofMillis(-5), noting("negative"));
        });
    loop.runOnce();
    assertThat(log).isEmpty();
    loop.runUntilIdle();
    assertThat(log).containsExactly("negative@100", "zero@100", "fifty@150");
  }

  @Test
  void handlesCompareInTheOrderOfRunning() {
    TimerHandle moved = loop.callAt(1, () -> {});
    TimerHandle tick = loop.callEvery(ofMillis(5), () -> {});
    TimerHandle tie = loop.callLater(ofMillis(5), () -> {});
    TimerHandle first = loop.callLater(ofMillis(4), () -> {});
    moved.rescheduleAt(tie.when());
    assertThat(Stream.of(moved, tie, tick, first).sorted())
        .containsExactly(first, tick, tie, moved);
    assertThat(tick).isLessThan(tie).isGreaterThan(first);
  }

  @Test
  void cancellingIsFinal() {
    for (TimerHandle timer :
        List.of(
            loop.callLater(ofMillis(1), noting("once")),
            loop.callEvery(ofMillis(1), noting("tick")))) {
      assertThat(timer.rescheduleAt(7)).isTrue();
      assertThat(timer.when()).isEqualTo(7);
      timer.cancel();
      assertThat(timer.rescheduleAt(8) || timer.rescheduleAfter(ofMillis(1))).isFalse();
    }
    loop.runFor(ofHours(1));
    assertThat(log).isEmpty();
  }
}
