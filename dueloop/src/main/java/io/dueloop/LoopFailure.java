package io.dueloop;

import java.util.List;

/** Something that went wrong on a loop and had no caller to go to. Any thread may read it. */
public sealed interface LoopFailure permits FailureReport {
  /** What failed, and on which loop. */
  String message();

  /** What was thrown. */
  Throwable error();

  /** Where the callback was scheduled, innermost frame first. Empty outside debug mode. */
  List<StackTraceElement> scheduledAt();
}
