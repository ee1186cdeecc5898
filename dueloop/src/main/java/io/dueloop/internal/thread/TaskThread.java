package io.dueloop.internal.thread;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.util.Jdk;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A task's thread, and the way in which the baton gets to it and back.
 *
 * <p>Each needs a {@link Gate} to wait at. It extends that class only to save each task an object.
 */
public abstract class TaskThread extends Gate implements Runnable {
  /** The classes that have a frame at the bottom of a task's stack. */
  public static final List<Class<?>> KINDS =
      List.of(CarriedTaskThread.class, ParkedTaskThread.class);

  /** Null once a carried task has ended. */
  private @Nullable Steppable task;

  /** Made in spawn and never pooled, so that inheritable thread locals come from the spawner. */
  @SuppressWarnings("NullAway.Init") // Each kind sets it in its constructor.
  Thread thread;

  private boolean started;

  TaskThread(Steppable task) {
    this.task = task;
  }

  public static TaskThread carried(Steppable task) {
    return new CarriedTaskThread(task);
  }

  public static TaskThread virtual(Steppable task) {
    return new ParkedTaskThread(task, Jdk::newVirtualThread);
  }

  public static TaskThread platform(Steppable task, String name) {
    return new ParkedTaskThread(
        task,
        body -> {
          Thread thread = new Thread(body, name);
          thread.setDaemon(true);
          return thread;
        });
  }

  final Steppable task() {
    return requireNonNull(task);
  }

  final @Nullable Steppable taskUnlessEnded() {
    return task;
  }

  final void forgetTask() {
    task = null;
  }

  /** Any thread may ask. */
  public final Thread thread() {
    return thread;
  }

  /** On the loop's thread: runs the task's next step, and returns when the baton is back. */
  public abstract void step();

  /**
   * On the task's thread: gives up the baton, has {@link Steppable#suspended} called, and returns
   * at the next step. Returns false, having done none of that, if the thread is pinned.
   */
  public abstract boolean suspend();

  /** Lets a thread that has suspended go on. */
  abstract void resume();

  /**
   * Begins a step, and starts or resumes the thread. Returns false if the task has ended instead,
   * and the caller still has the baton.
   */
  final boolean wake() {
    Steppable task = task();
    if (!task.beginStep()) {
      return false;
    }
    if (started) {
      resume();
      return true;
    }
    started = true;
    try {
      thread.start();
      return true;
    } catch (OutOfMemoryError noThread) {
      task.baton().keep();
      task.failToStart(noThread);
      return false;
    }
  }
}
