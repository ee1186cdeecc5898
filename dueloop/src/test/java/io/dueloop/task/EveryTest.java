package io.dueloop.task;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.MissedTicks;
import io.dueloop.TaskThreads;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnEachKind;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@OnEachKind
class EveryTest extends LoopFixture {
  EveryTest(TaskThreads threads) {
    super(threads);
  }

  @ParameterizedTest
  @CsvSource({"SKIP, @10@35@40@50", "BURST, @10@35@35@40", "DELAY, @10@45@55@65"})
  void aLongRunIsNeverOverlappedAndAThrowEndsTheBeat(MissedTicks missed, String starts) {
    AssertionError enough = new AssertionError("enough");
    Action<RuntimeException> beat =
        () -> {
          note("");
          if (log.size() == 1) {
            Async.sleep(ofMillis(25));
          } else if (log.size() == 4) {
            throw enough;
          }
        };
    assertThatThrownBy(() -> inTask(() -> Async.every(ofMillis(10), missed, beat)))
        .isSameAs(enough);
    assertThat(String.join("", log)).isEqualTo(starts);
  }

  @Test
  void itKeepsItsBeatUntilItIsCancelledInARunOrBetweenTwo() throws Exception {
    Action<RuntimeException> beat =
        () -> {
          note("beat");
          Async.sleep(ofMillis(3));
        };
    inTask(
        () -> {
          for (int limit : List.of(21, 25)) {
            Async.timeoutOrElse(
                ofMillis(limit), () -> Async.every(ofMillis(10), beat), noting("cancelled"));
          }
        });
    assertThat(log)
        .containsExactly(
            "beat@10", "beat@20", "cancelled@21", "beat@31", "beat@41", "cancelled@46");
  }

  @Test
  void closingTheLoopEndsIt() {
    Task<?> beating = Async.spawn(loop, () -> Async.every(Timeout.NEVER, () -> note("beat")));
    Async.run(loop, () -> Async.sleep(Duration.ofDays(1)));
    loop.close();
    assertThat(beating.isCancelled()).isTrue();
    assertThat(log).isEmpty();
  }

  @Test
  void aPeriodOfZeroIsRefused() {
    assertThatThrownBy(() -> inTask(() -> Async.every(Duration.ZERO, () -> {})))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("period");
  }
}
