package io.dueloop;

import java.time.Instant;

/** The machine's own clocks. */
enum SystemClock implements LoopClock {
  INSTANCE;

  @Override
  public long nanos() {
    return System.nanoTime();
  }

  @Override
  public Instant instant() {
    return Instant.now();
  }
}
