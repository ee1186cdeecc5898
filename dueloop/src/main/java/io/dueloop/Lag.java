package io.dueloop;

import java.time.Duration;

/** One iteration whose many short callbacks took too long together. Any thread may read it. */
public sealed interface Lag permits ObserverAdapter.LagReport {
  /** How long they took, in real time, to within about a tenth of the threshold. */
  Duration duration();

  /** How many callbacks and task steps ran. */
  int callbacks();

  /** How many timers were overdue when the iteration ended. */
  int delayedTimers();

  /** How late the first of those was, on the loop's clock. */
  Duration worstLateness();
}
