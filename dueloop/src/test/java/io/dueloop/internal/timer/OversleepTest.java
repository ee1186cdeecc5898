package io.dueloop.internal.timer;

import static io.dueloop.internal.util.Nanos.MICRO;
import static io.dueloop.internal.util.Nanos.MILLI;
import static io.dueloop.internal.util.Nanos.NEVER;
import static io.dueloop.internal.util.Nanos.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;

class OversleepTest {
  private final Oversleep oversleep = new Oversleep();

  private void parkOften(LongSupplier overrun) {
    for (int i = 0; i < 200; i++) {
      oversleep.record(MILLI, MILLI + overrun.getAsLong());
    }
  }

  @Test
  void theLeadFollowsTheOverrunUpAndDown() {
    parkOften(() -> 80 * MICRO);
    assertThat(oversleep.leadNanos(MILLI)).isBetween(78 * MICRO, 81 * MICRO);
    parkOften(() -> 0);
    assertThat(oversleep.leadNanos(MILLI)).isZero();
  }

  @Test
  void aboutOneParkInThreeEndsBeforeTheDeadline() {
    SplittableRandom random = new SplittableRandom(1);
    int early = 0;
    for (int i = 0; i < 3_000; i++) {
      long overrun = i % 50 == 0 ? SECOND : random.nextLong(55 * MICRO, 120 * MICRO);
      early += overrun < oversleep.leadNanos(MILLI) ? 1 : 0;
      oversleep.record(MILLI, MILLI + overrun);
    }
    assertThat(early).isBetween(900, 1_100);
  }

  @Test
  void anOverloadedMachineCannotMakeTheLoopSpinForLong() {
    parkOften(() -> SECOND);
    assertThat(oversleep.leadNanos(NEVER)).isEqualTo(Oversleep.MAX_NANOS);
  }

  @Test
  void atLeastHalfOfEveryWaitIsSlept() {
    parkOften(() -> SECOND);
    assertThat(oversleep.leadNanos(60 * MICRO)).isEqualTo(30 * MICRO);
    assertThat(oversleep.leadNanos(1)).isZero();
    assertThat(oversleep.leadNanos(-MILLI)).isZero();
  }

  @Test
  void aParkThatWasCutShortChangesNothing() {
    long before = oversleep.leadNanos(MILLI);
    parkOften(() -> -1);
    oversleep.record(NEVER, SECOND);
    assertThat(oversleep.leadNanos(MILLI)).isEqualTo(before);
  }
}
