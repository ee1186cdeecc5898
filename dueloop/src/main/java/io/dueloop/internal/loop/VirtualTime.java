package io.dueloop.internal.loop;

import io.dueloop.internal.util.Nanos;
import java.util.concurrent.atomic.AtomicLong;

/** The state of a {@code VirtualClock}, which a loop makes jump. Any thread may use it. */
public final class VirtualTime {
  private final AtomicLong nanos = new AtomicLong();
  private final AtomicLong jumps = new AtomicLong();

  /** How long a loop waits for the outside before each jump. */
  public volatile long realWaitNanos;

  public volatile long jumpLimit = Long.MAX_VALUE;

  public long nanos() {
    return nanos.get();
  }

  public void advance(long by) {
    nanos.accumulateAndGet(by, Nanos::plus);
  }

  boolean mayJump() {
    return jumps.get() < jumpLimit;
  }

  void jumpTo(long target) {
    jumps.incrementAndGet();
    nanos.accumulateAndGet(target, Math::max);
  }
}
