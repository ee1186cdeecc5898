package io.dueloop.internal.job;

import io.dueloop.internal.util.Nanos;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Hears of everything that a loop does, on the loop's thread. Times are on the loop's clock. */
public interface TraceSink {
  void note(Event event);

  /** A stretch of the loop's time. */
  sealed interface Event {
    long start();

    long end();
  }

  /** The loop had nothing to run. */
  record Wait(long start, long end) implements Event {}

  /**
   * One callback or one step of a task.
   *
   * @param name the task's name, or what reports call the callback
   * @param taskId the task's number on its loop, or 0 for a callback
   * @param awaiting what the task waits for after this step; null if it has ended, or is none
   * @param deadline when a timer was due; {@link Nanos#NEVER} for anything else
   * @param stallNanos for how much real time it stalled the loop, or 0
   * @param stack where it was when it was found to stall the loop, or empty
   */
  record Run(
      String name,
      long taskId,
      @Nullable String awaiting,
      long start,
      long end,
      long deadline,
      long stallNanos,
      List<StackTraceElement> stack)
      implements Event {
    public boolean isTimer() {
      return deadline != Nanos.NEVER;
    }
  }
}
