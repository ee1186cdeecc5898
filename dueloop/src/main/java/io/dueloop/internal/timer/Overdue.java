package io.dueloop.internal.timer;

import java.time.Duration;

/** The timers whose deadlines have passed and that have not run. */
public record Overdue(int timers, Duration worst) {
  public static final Overdue NONE = new Overdue(0, Duration.ZERO);
}
