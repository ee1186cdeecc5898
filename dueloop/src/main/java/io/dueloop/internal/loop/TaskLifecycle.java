package io.dueloop.internal.loop;

import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The tasks of a loop, as far as the loop knows them. The thread that runs the loop calls it. */
public interface TaskLifecycle {
  /** How many have not ended. Any thread may ask. */
  int liveTasks();

  /** The task that has the baton, for messages, or null. Any thread may ask. */
  @Nullable String describeRunning();

  /** An iteration has ended, and left nothing ready to run. */
  void idle();

  /**
   * On the watchdog's thread: one callback or step has kept the loop for a while, and may be
   * blocked on a lock that a suspended task holds.
   *
   * @param sameCallback tells any thread whether that callback or step is still running
   */
  void heldUp(Thread holder, BooleanSupplier sameCallback);

  /** A run is about to return, and the next may be on another thread. */
  void runEnded();

  /** The loop is closing. Called before each of its iterations within the grace period. */
  void cancelTasks();

  /** The grace period is over: reports the survivors, and wakes them to be unwound. */
  void unwindSurvivors();

  /** Reports the failures from before this loop time that nobody has looked at. */
  void reportUnseenFailures(long before);

  /** Nothing more will run: reports the failures that nobody looked at. */
  void loopClosed();

  /** Whether the caller is a task that has been asked to cancel. */
  boolean isCallerCancelling();

  /** Whether the caller, which runs code of this loop, is a task. */
  boolean isCallerATask();

  /**
   * Whether the caller is a task in which no code has left a trace, so that it is as good as a new
   * one: it has no thread locals, no interrupt and no cancellation, and nobody has asked for it. It
   * is false where the JVM does not tell, and in a simulation, which may not depend on the JVM.
   */
  boolean isCallerAsNew();

  /** Whether the caller is one of these tasks, or in a group of one, at any depth. */
  boolean isCallerWithin(Set<?> tasks);
}
