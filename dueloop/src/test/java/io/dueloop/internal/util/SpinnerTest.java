package io.dueloop.internal.util;

import static io.dueloop.internal.util.Nanos.MICRO;
import static io.dueloop.internal.util.Nanos.MILLI;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SpinnerTest {
  private static final long SPAN = 10 * Spinner.TRIAL_PERIOD_NANOS;

  /** It starts below zero, as {@link System#nanoTime} may. Each look for an answer takes 1 µs. */
  private long clock = -SPAN / 2;

  private final Spinner spinner =
      new Spinner() {
        @Override
        boolean maySpin() {
          return true;
        }

        @Override
        long now() {
          return clock;
        }
      };

  /** Returns for how long it spun. */
  private long waitOnce(long answerNanos) {
    long started = clock;
    spinner.spinUntil(() -> (clock += MICRO) - started >= answerNanos);
    long spun = clock - started;
    clock = started + answerNanos;
    return spun;
  }

  private double shareSpentSpinning(long answerNanos) {
    long spun = 0;
    for (long end = clock + SPAN; clock < end; ) {
      spun += waitOnce(answerNanos);
    }
    return (double) spun / SPAN;
  }

  @Test
  void quickAnswersAreSpunForFromTheFirstTrialOn() {
    shareSpentSpinning(2 * MICRO);
    assertThat(shareSpentSpinning(2 * MICRO)).isGreaterThanOrEqualTo(1);
  }

  @Test
  void answersThatTakeLongerThanParkingAreSpunForOnlyInTrials() {
    assertThat(shareSpentSpinning(15 * MICRO)).isBetween(0.01, 0.06);
  }

  @Test
  void waitsThatAreFarApartNeverSpin() {
    waitOnce(MILLI);
    assertThat(shareSpentSpinning(150 * MICRO)).isZero();
  }

  @Test
  void whenAnswersStopComingAFewBoundedSpinsUseUpTheCredit() {
    shareSpentSpinning(2 * MICRO);
    for (int wait = 0; wait < 4; wait++) {
      assertThat(waitOnce(MILLI)).isEqualTo(Spinner.LONGEST_NANOS);
    }
    assertThat(waitOnce(MILLI)).isZero();
  }
}
