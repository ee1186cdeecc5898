package io.dueloop.internal.thread;

/** What a {@link TaskThread} needs of its task. Only the holder of the baton calls it. */
public interface Steppable {
  /** The entry of the ready queue that runs a task's next step. */
  interface Entry {
    TaskThread taskThread();
  }

  /** The baton of the task's loop. */
  Baton baton();

  /**
   * Begins a step, and makes the task's thread the holder of the baton. Returns false if the task
   * has ended instead, because it was cancelled before it began.
   */
  boolean beginStep();

  /** On the task's thread, for its whole life: runs the body, and ends the task. */
  void runBody();

  /** The step has ended in a suspension, so the task must arrange for its next one. */
  void suspended();

  /** Queues the next step now, whatever the task awaits. */
  void resumeAtOnce();

  /** Ends the task, for which the JVM had no thread. */
  void failToStart(OutOfMemoryError error);
}
