package io.dueloop;

import io.dueloop.internal.CallSite;
import java.time.Duration;
import java.util.List;

/** The figures behind {@link Stall}. */
record StallReport(Culprit who, Duration duration, int delayedTimers, Duration worstLateness)
    implements Stall {
  @Override
  public String culprit() {
    return who.name();
  }

  @Override
  public List<StackTraceElement> stack() {
    return who.stack();
  }

  @Override
  public List<StackTraceElement> scheduledAt() {
    return CallSite.framesOf(who.site());
  }
}
