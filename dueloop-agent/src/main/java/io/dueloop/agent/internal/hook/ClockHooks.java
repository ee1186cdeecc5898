package io.dueloop.agent.internal.hook;

import java.time.Instant;

/** The host's clocks. */
public final class ClockHooks {
  private ClockHooks() {}

  public static long nanoTime() {
    Guest guest = Guest.current();
    return guest == null ? System.nanoTime() : guest.nanoTime();
  }

  public static long currentTimeMillis() {
    Guest guest = Guest.current();
    return guest == null ? System.currentTimeMillis() : guest.instant().toEpochMilli();
  }

  public static Instant instant() {
    return Guest.require().instant();
  }
}
