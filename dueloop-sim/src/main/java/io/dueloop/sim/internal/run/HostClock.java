package io.dueloop.sim.internal.run;

import io.dueloop.LoopClock;
import io.dueloop.internal.util.Nanos;
import io.dueloop.sim.internal.events.EventQueue;
import java.time.Clock;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneId;

/**
 * A host's two clocks, which follow the simulation's unless a fault skews them.
 *
 * <p>The simulation's time stands still during a step, so a loop that spins on a clock would never
 * end. After many reads in one instant, each further read therefore takes time: these clocks run
 * ahead, and the host is busy until the simulation has caught up.
 */
final class HostClock implements LoopClock {
  private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");
  private static final double MILLION = 1e6;

  private static final int FREE_READS = 20_000;
  private static final long READ_NANOS = 250;

  private final EventQueue events;
  private final InstantSource wall = this::instant;

  /** The simulation's time and this clock's at the last change of rate. */
  private long changedAt;

  private long nanosAtChange;
  private long partsPerMillion;
  private long wallOffset;

  /** The simulation's time at the last read, and how many reads there have been at that time. */
  private long readAt;

  private long reads;
  private long spunUntil;

  /** How far the running code has got by waiting for a {@link SlowDisk}. */
  private long aheadAt;

  /** How far ahead code has been when it read the wall clock. */
  private long furthestWallRead;

  HostClock(EventQueue events) {
    this.events = events;
  }

  /** The simulation's time, as far as this host has got. */
  long present() {
    return Math.max(afterWaits(), spunUntil);
  }

  /** The simulation's time, and what the running code has waited for its disk. */
  long afterWaits() {
    return Math.max(events.now(), aheadAt);
  }

  void runAheadTo(long time) {
    aheadAt = time;
  }

  void stopRunningAhead() {
    aheadAt = 0;
  }

  long furthestWallRead() {
    return furthestWallRead;
  }

  private long read() {
    reads = readAt == events.now() ? reads + 1 : 1;
    readAt = events.now();
    if (reads > FREE_READS) {
      spunUntil = present() + READ_NANOS;
    }
    return present();
  }

  @Override
  public long nanos() {
    long elapsed = read() - changedAt;
    return nanosAtChange + (partsPerMillion == 0 ? elapsed : (long) (elapsed * rate()));
  }

  @Override
  public Instant instant() {
    furthestWallRead = Math.max(furthestWallRead, aheadAt);
    return START.plusNanos(read() + wallOffset);
  }

  /** For the times of files, which is no read by the program. */
  long wallMillis() {
    return START.plusNanos(present() + wallOffset).toEpochMilli();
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
    changedAt = present();
    partsPerMillion += ratePartsPerMillion;
    wallOffset += wallNanos;
  }

  Clock wallClock(ZoneId zone) {
    return wall.withZone(zone);
  }
}
