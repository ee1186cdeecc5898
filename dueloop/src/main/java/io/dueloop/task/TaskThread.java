package io.dueloop.task;

/**
 * A task's thread, and the way in which the baton gets to it and back. It is the signal that the
 * thread can go on, which saves each task an object.
 */
abstract class TaskThread extends Gate implements Runnable {
  final TaskState<?> task;

  /** Made in spawn and never pooled, so that inheritable thread locals come from the spawner. */
  @SuppressWarnings("NullAway.Init") // Each kind sets it in its constructor.
  Thread thread;

  TaskThread(TaskState<?> task) {
    this.task = task;
  }

  /** On the loop's thread: runs the task's next step, and returns when the baton is back. */
  abstract void step();

  /**
   * On the task's thread: gives up the baton, has {@link TaskState#suspended} called, and returns
   * at the next step. Returns false, having done none of that, if the thread is pinned.
   */
  abstract boolean suspend();

  /** Starts the thread. If the JVM cannot, that fails this task alone, and returns false. */
  final boolean startThread() {
    try {
      thread.start();
      return true;
    } catch (OutOfMemoryError noThread) {
      task.tasks().access.passBaton(Thread.currentThread());
      task.end(null, noThread);
      return false;
    }
  }
}
