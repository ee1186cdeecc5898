package io.dueloop;

import java.time.Instant;

/** Where a loop gets the time from. Both methods may be called from any thread. */
public interface LoopClock {
  /** Elapsed nanoseconds from any origin, as {@link System#nanoTime}. Timers run on this. */
  long nanos();

  /**
   * The wall-clock time, which may step. {@link EventLoop#callAtWallClock} and HTTP's {@code Date}
   * read it.
   */
  Instant instant();

  /**
   * The machine's clocks. Whether time in suspend counts is up to {@link System#nanoTime}: on Linux
   * it does not.
   */
  static LoopClock system() {
    return SystemClock.INSTANCE;
  }
}
