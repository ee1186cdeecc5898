package io.dueloop.sim.internal.run;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import io.dueloop.sim.internal.events.Draws;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How the loops of one process overtake each other, as threads do that the system holds up. A loop
 * may be late to wake, and may fall behind between any two callbacks. A process with one loop has
 * none of this, and draws nothing.
 */
final class Interleaving {
  private static final long SHORT_NANOS = MICROSECONDS.toNanos(100);

  /** Each boot has one of these as its longest delay, since some races need a quiet machine. */
  private static final List<Long> LONGEST_NANOS =
      List.of(MICROSECONDS.toNanos(200), MICROSECONDS.toNanos(2_000), MICROSECONDS.toNanos(10_000));

  private static final int WAKE_UPS_PER_LONG_DELAY = 8;
  private static final int STEPS_PER_LONG_DELAY = 32;
  private static final int STEPS_PER_SHORT_DELAY = 2;
  private static final int STEPS_PER_WHOLE_ITERATION = 4;
  private static final int BUSY_STEPS_PER_FURTHER_CALLBACK = 8;

  private final Host host;
  private @Nullable Draws draws;
  private long longestNanos;

  Interleaving(Host host) {
    this.host = host;
  }

  /** The process has more than one loop. */
  void begin() {
    if (draws == null) {
      draws = new Draws(host.run.seed, "interleaving", host.name(), String.valueOf(host.boots()));
      longestNanos = draws.pick(LONGEST_NANOS);
    }
  }

  /**
   * How many callbacks the next step may run before another loop can have a turn. That grows while
   * a loop stays busy, so that a large batch does not pay a delay for each of its callbacks.
   */
  int callbacksInStep(long busySteps) {
    return draws == null || draws.oneIn(STEPS_PER_WHOLE_ITERATION)
        ? Integer.MAX_VALUE
        : (int) Math.min(1 + busySteps / BUSY_STEPS_PER_FURTHER_CALLBACK, Integer.MAX_VALUE);
  }

  /** For an idle loop that is handed work, or has a channel become ready. */
  long delayOfWakeUp() {
    return draws != null && draws.oneIn(WAKE_UPS_PER_LONG_DELAY)
        ? draws.spread(SHORT_NANOS, longestNanos)
        : 0;
  }

  /** For a loop that has more to do. */
  long delayBetweenSteps() {
    if (draws == null) {
      return 0;
    }
    if (draws.oneIn(STEPS_PER_LONG_DELAY)) {
      return draws.spread(SHORT_NANOS, longestNanos);
    }
    return draws.oneIn(STEPS_PER_SHORT_DELAY) ? draws.below(SHORT_NANOS) : 0;
  }
}
