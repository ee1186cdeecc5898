package io.dueloop.internal.loop;

import io.dueloop.MissedTicks;
import io.dueloop.internal.util.Nanos;

/** The beat of periodic work, for callbacks and tasks alike. */
public final class Ticks {
  private Ticks() {}

  /** When the next run is due, after one that has just ended. */
  public static long next(
      MissedTicks missed, long periodNanos, long due, long started, LoopTime time) {
    long from =
        switch (missed) {
          case SKIP -> started - Nanos.since(due, started) % periodNanos;
          case BURST -> due;
          case DELAY -> time.now();
        };
    return Nanos.plus(from, periodNanos);
  }
}
