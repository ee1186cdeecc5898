package io.dueloop;

import java.time.Duration;
import java.util.List;

/** One callback, or one step of a task, that kept the loop for too long. Any thread may read it. */
public sealed interface Stall permits ObserverAdapter.StallReport {
  /**
   * The task's name, or the callback's own class or method. If the task is not to blame, because
   * the JDK has no carrier free for its virtual thread, this says so.
   */
  String culprit();

  /** How long it has lasted, in real time, to within about a tenth of the threshold. */
  Duration duration();

  /** Where it was as it passed the threshold: innermost frame first, without Dueloop's own. */
  List<StackTraceElement> stack();

  /** Where the callback was scheduled, or the task spawned. Empty outside debug mode. */
  List<StackTraceElement> scheduledAt();

  /** How many timers were overdue when it ended; 0 until then. */
  int delayedTimers();

  /** How late the first of those was, on the loop's clock. */
  Duration worstLateness();
}
