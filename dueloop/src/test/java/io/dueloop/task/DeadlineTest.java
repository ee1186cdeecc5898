package io.dueloop.task;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.TaskThreads;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnEachKind;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/** Sleeps and time-outs that are given a time, and not a delay. */
@OnEachKind
class DeadlineTest extends LoopFixture {
  private static final long MILLI = 1_000_000;

  DeadlineTest(TaskThreads threads) {
    super(threads);
  }

  @Test
  void sleepUntilWakesAtItsTimeAndYieldsForOneThatHasCome() throws Exception {
    inTask(
        () -> {
          Async.sleepUntil(7 * MILLI);
          loop.callSoon(() -> loop.callSoon(noting("two iterations on")));
          loop.callSoon(noting("one iteration on"));
          Async.sleepUntil(loop.time());
          note("awake");
          Async.yieldNow();
        });
    assertThat(log).containsExactly("one iteration on@7", "awake@7", "two iterations on@7");
  }

  @Test
  void callsShareADeadlineAndOneThatHasPassedStrikesAtTheFirstAwait() throws Exception {
    inTask(
        () -> {
          Async.timeoutAt(5 * MILLI, () -> Async.sleep(ofMillis(3)));
          for (long when : new long[] {5 * MILLI, 5 * MILLI, Long.MIN_VALUE}) {
            assertThatThrownBy(() -> Async.timeoutAt(when, () -> Async.sleep(ofMillis(3))))
                .isInstanceOf(TimeoutException.class)
                .hasCauseInstanceOf(CancelledError.class);
            note("fired");
          }
          note(Async.timeoutAt(0, () -> "never suspends"));
          Async.timeoutAt(Long.MAX_VALUE, () -> Async.sleep(ofMillis(3)));
        });
    assertThat(log).containsExactly("fired@5", "fired@5", "fired@5", "never suspends@5");
  }

  @Test
  void aTimeoutMovesUntilItHasFired() {
    assertThatThrownBy(
            () ->
                inTask(
                    () ->
                        Timeout.run(
                            ofMillis(5),
                            timeout -> {
                              assertThat(timeout.rescheduleAt(9 * MILLI)).isTrue();
                              try {
                                Async.sleep(ofSeconds(1));
                              } finally {
                                note(
                                    timeout.rescheduleAt(20 * MILLI)
                                        + " "
                                        + timeout.when() / MILLI);
                              }
                            })))
        .isInstanceOf(TimeoutException.class);
    assertThat(log).containsExactly("false 9@9");
  }
}
