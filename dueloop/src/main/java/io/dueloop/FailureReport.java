package io.dueloop;

import io.dueloop.internal.job.Frames;
import io.dueloop.internal.util.Log;
import java.util.List;

/** What is behind a {@link LoopFailure}. */
record FailureReport(String message, Throwable error, List<StackTraceElement> scheduledAt)
    implements LoopFailure {
  /** The default exception handler. */
  static void log(LoopFailure failure) {
    Log.error(
        failure.message() + Frames.section("scheduled:", failure.scheduledAt()), failure.error());
  }
}
