package io.dueloop.sim.internal.fault;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.dueloop.sim.internal.events.Draws;
import io.dueloop.sim.internal.events.LogEntry;
import java.math.BigDecimal;

/**
 * How hard a fault strikes. Unless the fault has an amount, the seed decides that, whatever the
 * fault's length, which shrinking changes.
 */
public final class Strength {
  private static final long LEAST_DELAY_NANOS = MILLISECONDS.toNanos(10);
  private static final long MOST_DELAY_NANOS = SECONDS.toNanos(2);
  private static final long MOST_WALL_STEP_NANOS = MINUTES.toNanos(1);
  private static final long MOST_PARTS_PER_MILLION = 100_000;

  /** The step of the wall clock, and the change in the rate of the loop's clock. */
  public record Skew(long stepNanos, long partsPerMillion) {}

  private Strength() {}

  /** For whatever the seed decides about one fault. */
  public static Draws draws(long seed, FaultSpec fault) {
    return fault.strengthKey() != FaultSpec.DRAWN
        ? Draws.resuming(fault.strengthKey())
        : new Draws(seed, fault.subject(), Long.toString(fault.start()));
  }

  /** The same fault, which keeps its strength when it is given another start or other hosts. */
  public static FaultSpec pinned(long seed, FaultSpec fault) {
    return switch (fault.kind()) {
      case PARTITION, ONE_WAY, RESET, HANG_UP, KILL, POWER_LOSS, PAUSE, WIPE, NEW_ADDRESS -> fault;
      default -> fault.withStrengthKey(draws(seed, fault).state());
    };
  }

  /** Of a packet or of a disk call. */
  public static long delayNanos(long seed, FaultSpec slow) {
    return slow.amount() != FaultSpec.DRAWN
        ? slow.amount()
        : draws(seed, slow).spread(LEAST_DELAY_NANOS, MOST_DELAY_NANOS);
  }

  public static long lossPercent(long seed, FaultSpec loss) {
    return draws(seed, loss).between(10, 60);
  }

  public static Skew skew(long seed, FaultSpec skew) {
    if (skew.amount() != FaultSpec.DRAWN) {
      return new Skew(skew.amount(), 0);
    }
    Draws draws = draws(seed, skew);
    return new Skew(
        draws.spread(MILLISECONDS.toNanos(1), MOST_WALL_STEP_NANOS) * (draws.oneIn(2) ? 1 : -1),
        draws.between(-MOST_PARTS_PER_MILLION, MOST_PARTS_PER_MILLION));
  }

  /** The fault, with its strength if its kind has one. */
  public static String describe(long seed, FaultSpec fault) {
    return fault
        + switch (fault.kind()) {
          case SLOW, DISK_SLOW -> ", which adds " + LogEntry.seconds(delayNanos(seed, fault));
          case LOSS -> ", which loses " + lossPercent(seed, fault) + "% of the packets";
          case CLOCK_SKEW -> describe(skew(seed, fault));
          default -> "";
        };
  }

  private static String describe(Skew skew) {
    return ", which steps the wall clock "
        + (skew.stepNanos() < 0 ? "back by " : "forward by ")
        + LogEntry.seconds(Math.abs(skew.stepNanos()))
        + (skew.partsPerMillion() == 0
            ? ""
            : " and runs the loop's clock "
                + BigDecimal.valueOf(Math.abs(skew.partsPerMillion()) / 100, 2)
                + (skew.partsPerMillion() < 0 ? "% slow" : "% fast"));
  }
}
