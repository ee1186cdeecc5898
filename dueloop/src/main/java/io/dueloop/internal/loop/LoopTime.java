package io.dueloop.internal.loop;
import io.dueloop.LoopClock;
import io.dueloop.VirtualClock;
import io.dueloop.SystemClock;

import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.Require;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A loop's view of its clock: it starts at 0, never decreases, and never reaches "never". */
final class LoopTime {
  private final LoopClock clock;
  private final long origin;
  private final AtomicLong latest = new AtomicLong();

  LoopTime(LoopClock clock) {
    this.clock = clock;
    this.origin = clock.nanos();
  }

  long now() {
    if (clock == SystemClock.INSTANCE) {
      return System.nanoTime() - origin;
    }
    return latest.accumulateAndGet(Math.min(clock.nanos() - origin, Nanos.NEVER - 1), Math::max);
  }

  long after(Duration delay) {
    return Nanos.plus(now(), Nanos.of(Require.given(delay, "delay")));
  }

  Instant instant() {
    return clock.instant();
  }

  @Nullable VirtualClock virtual() {
    return clock instanceof VirtualClock virtual ? virtual : null;
  }

  /** Moves a virtual clock forward to {@code deadline}. */
  void jumpTo(long deadline) {
    ((VirtualClock) clock).jumpTo(Nanos.plus(origin, deadline));
  }
}
