package io.dueloop.sim.internal.run;

import io.dueloop.LoopClock;
import io.dueloop.internal.util.Nanos;
import io.dueloop.sim.internal.events.EventQueue;
import java.time.Clock;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneId;

/** A host's two clocks, which follow the simulation's unless a fault skews them. */
final class HostClock implements LoopClock {
  private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");
  private static final double MILLION = 1e6;

  private final EventQueue events;
  private final InstantSource wall = this::instant;

  /** The simulation's time and this clock's at the last change of rate. */
  private long changedAt;

  private long nanosAtChange;
  private long partsPerMillion;
  private long wallOffset;

  HostClock(EventQueue events) {
    this.events = events;
  }

  @Override
  public long nanos() {
    long elapsed = events.now() - changedAt;
    return nanosAtChange + (partsPerMillion == 0 ? elapsed : (long) (elapsed * rate()));
  }

  @Override
  public Instant instant() {
    return START.plusNanos(events.now() + wallOffset);
  }

  /** The simulation's time at which this clock will show {@code nanos}, at its present rate. */
  long timeOf(long nanos) {
    long left = nanos - nanosAtChange;
    return Nanos.plus(changedAt, partsPerMillion == 0 ? left : (long) (left / rate() + 2));
  }

  /** However many faults overlap, the clock keeps going forward. */
  private double rate() {
    return Math.max(0.5, 1 + partsPerMillion / MILLION);
  }

  void skew(long wallNanos, long ratePartsPerMillion) {
    nanosAtChange = nanos();
    changedAt = events.now();
    partsPerMillion += ratePartsPerMillion;
    wallOffset += wallNanos;
  }

  Clock wallClock(ZoneId zone) {
    return wall.withZone(zone);
  }
}
