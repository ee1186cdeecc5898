package io.dueloop.internal.timer;

import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.internal.queue.ReadyQueue;
import io.dueloop.internal.util.Nanos;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The timer queue, with no loop and no clock. */
class TimerQueueTest {
  /** Enough timers for the later ones to go into chunks. */
  private static final int CROWD = 1_000;

  private final TimerQueue queue = new TimerQueue();
  private final ReadyQueue ready = new ReadyQueue();
  private final List<String> fired = new ArrayList<>();

  private TimerEntry set(String name, long when) {
    TimerEntry timer = new TimerEntry(() -> fired.add(name));
    queue.add(timer, when);
    return timer;
  }

  private List<TimerEntry> setCrowd(long when) {
    return IntStream.range(0, CROWD).mapToObj(i -> set("crowd " + i, when)).toList();
  }

  private void runUntil(long now) {
    queue.moveDue(now, 0, ready);
    for (; !ready.isEmpty(); ready.removeFirst()) {
      ready.first().run();
    }
  }

  @Test
  void aTimerIsDueAtItsDeadlineAndNotANanosecondBefore() {
    setCrowd(Nanos.SECOND);
    runUntil(Nanos.SECOND - 1);
    assertThat(fired).isEmpty();
    runUntil(Nanos.SECOND);
    assertThat(fired).isEqualTo(IntStream.range(0, CROWD).mapToObj(i -> "crowd " + i).toList());
  }

  @Test
  void aTimerThatIsMovedToItsOwnDeadlineGoesBehindItsEquals() {
    TimerEntry first = set("first", 5);
    TimerEntry second = set("second", 5);
    queue.reschedule(first, 5);
    assertThat(first.compareRunOrder(second)).isPositive();
    runUntil(5);
    assertThat(fired).containsExactly("second", "first");
  }

  @Test
  void aDueTimerThatIsMovedOrCancelledDoesNotRunFromTheReadyQueue() {
    TimerEntry moved = set("moved", 1);
    TimerEntry cancelled = set("cancelled", 1);
    queue.moveDue(1, 0, ready);
    queue.reschedule(moved, 9);
    queue.cancel(cancelled);
    runUntil(8);
    assertThat(fired).isEmpty();
    runUntil(9);
    assertThat(fired).containsExactly("moved");
    assertThat(moved.isIdle()).isTrue();
  }

  @Test
  void cancelledTimersLeaveNoReasonToWake() {
    setCrowd(Nanos.SECOND).forEach(queue::cancel);
    queue.dropCancelled();
    assertThat(queue.pending()).isZero();
    assertThat(queue.nextWakeUp()).isEqualTo(Nanos.NEVER);
  }

  @Test
  void aPostponedTimerFiresAtItsNewDeadlineBehindItsEquals() {
    List<TimerEntry> crowd = setCrowd(Nanos.SECOND);
    set("set first", 9 * Nanos.SECOND);
    queue.reschedule(crowd.get(CROWD - 2), 9 * Nanos.SECOND);
    runUntil(9 * Nanos.SECOND - 1);
    assertThat(fired).hasSize(CROWD - 1);
    runUntil(9 * Nanos.SECOND);
    assertThat(fired).endsWith("set first", "crowd " + (CROWD - 2));
  }

  @Test
  void aTimerSetJustAfterACancellationFiresInOrderWhateverItsDeadline() {
    List<TimerEntry> crowd = setCrowd(10 * Nanos.SECOND);
    List<Integer> millis = List.of(60_000, 10_000, 9_999, 500, 0);
    for (int i = 0; i < millis.size(); i++) {
      queue.cancel(crowd.get(CROWD - 1 - i));
      set(millis.get(i) + " ms", millis.get(i) * Nanos.MILLI);
    }
    runUntil(500 * Nanos.MILLI);
    assertThat(fired).containsExactly("0 ms", "500 ms");
    runUntil(10 * Nanos.SECOND - 1);
    assertThat(fired).containsExactly("0 ms", "500 ms", "9999 ms");
    runUntil(60 * Nanos.SECOND - 1);
    assertThat(fired).hasSize(CROWD - 1).endsWith("crowd " + (CROWD - 6), "10000 ms");
    runUntil(60 * Nanos.SECOND);
    assertThat(fired).hasSize(CROWD).endsWith("60000 ms");
  }

  @Test
  void timersReplacedByOnesThatNeverComeLeaveNoReasonToWake() {
    for (TimerEntry timer : setCrowd(10 * Nanos.SECOND)) {
      queue.cancel(timer);
      set("never", Nanos.NEVER);
    }
    queue.dropCancelled();
    assertThat(queue.nextWakeUp()).isEqualTo(Nanos.NEVER);
  }

  @Test
  void timersPostponedForEverLeaveNoReasonToWake() {
    setCrowd(Nanos.SECOND).forEach(timer -> queue.reschedule(timer, Nanos.NEVER));
    queue.dropCancelled();
    assertThat(queue.nextWakeUp()).isEqualTo(Nanos.NEVER);
  }

  @Test
  void latenessCountsFromTheDeadlineOrElseFromTheFloor() {
    set("set for the past", -100);
    set("late", 7);
    assertThat(queue.moveDue(10, 2, ready)).isEqualTo(8 + 3);
  }

  @Test
  void cancellingAllReachesTheHeapTheChunksAndMovedTimers() {
    List<TimerEntry> timers = setCrowd(Nanos.SECOND);
    queue.reschedule(timers.get(0), Nanos.NEVER);
    queue.cancelAll();
    assertThat(timers).allMatch(TimerEntry::isCancelled);
    assertThat(queue.firstDeadline()).isEqualTo(Nanos.NEVER);
  }
}
