package io.dueloop.internal.util;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** Arithmetic on nanoseconds that saturates where plain arithmetic would overflow. */
public final class Nanos {
  /** The deadline that never comes; every delay that is too large to count ends here. */
  public static final long NEVER = Long.MAX_VALUE;

  public static final long MICRO = 1_000;
  public static final long MILLI = 1_000_000;
  public static final long SECOND = 1_000_000_000;

  private Nanos() {}

  public static long of(Duration duration) {
    return TimeUnit.NANOSECONDS.convert(duration);
  }

  /** As {@link #of}, for the parameter {@code name}, which must be more than zero. */
  public static long positive(Duration duration, String name) {
    long nanos = of(requireNonNull(duration, () -> name + " is null. Pass a Duration."));
    if (nanos <= 0) {
      throw new IllegalArgumentException(
          name + " is " + duration + ". Pass a positive duration, greater than zero.");
    }
    return nanos;
  }

  /** As {@link #of}, for the parameter {@code name}, which must be zero or more. */
  public static long notNegative(Duration duration, String name) {
    long nanos = of(requireNonNull(duration, () -> name + " is null. Pass a Duration."));
    if (nanos < 0) {
      throw new IllegalArgumentException(
          name + " is " + duration + ", which is negative. Pass zero or more.");
    }
    return nanos;
  }

  public static long plus(long a, long b) {
    long sum = a + b;
    if (((a ^ sum) & (b ^ sum)) < 0) {
      return a < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
    }
    return sum;
  }

  /** How long after {@code then} it is at {@code now}, which is not negative. */
  public static long since(long then, long now) {
    return plus(now, -Math.max(then, -Long.MAX_VALUE));
  }

  /** For reports: "12.3 ms". */
  public static String text(long nanos) {
    return String.format(Locale.ROOT, "%.1f ms", (double) nanos / MILLI);
  }
}
