package io.dueloop;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.Threads;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One timer for each millisecond, set in random order: so many that most wait unsorted. */
class ManyTimersTest extends LoopFixture {
  private static final int COUNT = 5_000;

  private final TimerHandle[] timers = new TimerHandle[COUNT];
  private final List<Integer> fired = new ArrayList<>();

  @BeforeEach
  void schedule() {
    List<Integer> order =
        IntStream.range(0, COUNT).boxed().collect(Collectors.toCollection(ArrayList::new));
    Collections.shuffle(order, new Random(1));
    order.forEach(
        millis -> timers[millis] = loop.callLater(ofMillis(millis), () -> fired.add(millis)));
  }

  @Test
  void afterALongCallbackTheLiveOnesRunInOrderInOneIteration() {
    loop.callSoon(
        () -> {
          IntStream.range(0, COUNT).filter(i -> i % 2 == 1).forEach(i -> timers[i].cancel());
          clock.advance(ofSeconds(3));
        });
    loop.runOnce();
    loop.runOnce();
    assertThat(fired).isEqualTo(IntStream.rangeClosed(0, 1_500).mapToObj(i -> 2 * i).toList());
    assertThat(loop.stats().dueTimers()).isEqualTo(1_501);
    assertThat(loop.stats().totalLateness()).isEqualTo(ofMillis(1_499 * 1_500));
    assertThat(loop.stats().worstLateness()).isEqualTo(ofMillis(2_998));
  }

  @Test
  void cancelledOnesDoNotPileUpWhileTheLoopNeverTurns() {
    WeakReference<TimerHandle> first = new WeakReference<>(loop.callLater(ofSeconds(4), () -> {}));
    first.get().cancel();
    for (int i = 0; i < 100_000; i++) {
      loop.callLater(ofSeconds(4), () -> {}).cancel();
    }
    Threads.assertCollected(first);
    loop.runUntilIdle();
    assertThat(fired).hasSize(COUNT).isSorted();
  }

  @Test
  void closeCancelsThemAll() {
    loop.close();
    assertThat(timers).allMatch(Handle::isCancelled);
    assertThat(loop.stats().pendingTimers()).isZero();
  }
}
