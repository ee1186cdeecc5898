package io.dueloop.internal.loop;

import static java.util.Objects.requireNonNull;

import io.dueloop.LoopClock;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.Require;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A loop's view of its clock: it starts at 0, never decreases, and never reaches "never". */
public final class LoopTime {
  private static final LoopClock SYSTEM = LoopClock.system();

  private final LoopClock clock;
  private final @Nullable VirtualTime virtual;
  private final long origin;
  private final AtomicLong latest = new AtomicLong();

  LoopTime(LoopClock clock, @Nullable VirtualTime virtual) {
    this.virtual = virtual;
    this.clock = clock;
    this.origin = clock.nanos();
  }

  public long now() {
    if (clock == SYSTEM) {
      return System.nanoTime() - origin;
    }
    return latest.accumulateAndGet(Math.min(clock.nanos() - origin, Nanos.NEVER - 1), Math::max);
  }

  public long after(Duration delay) {
    return Nanos.plus(now(), Nanos.of(Require.given(delay, "delay")));
  }

  public Instant instant() {
    return clock.instant();
  }

  /** The second of {@link #instant}, which the system's clock tells at half the cost. */
  public long epochSecond() {
    return clock == SYSTEM ? System.currentTimeMillis() / 1000 : instant().getEpochSecond();
  }

  public @Nullable VirtualTime virtual() {
    return virtual;
  }

  /** Moves a virtual clock forward to {@code deadline}. */
  void jumpTo(long deadline) {
    requireNonNull(virtual).jumpTo(Nanos.plus(origin, deadline));
  }
}
