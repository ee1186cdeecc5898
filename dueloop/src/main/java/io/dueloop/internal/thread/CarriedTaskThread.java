package io.dueloop.internal.thread;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.LoopAccess;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A task on a virtual thread whose scheduler is this object, so that a step is a plain call on the
 * loop's thread.
 *
 * <p>It suspends with {@link Thread#yield}, not by parking: a pinned thread would park the loop's
 * thread for good, whereas its yield returns at once. If the task makes a blocking call, it leaves
 * its carrier without having suspended. It keeps the baton, and the loop's thread waits for it.
 */
final class CarriedTaskThread extends TaskThread implements Executor, CurrentLoop.Slot {

  private @Nullable Runnable continuation;
  private @Nullable LoopAccess access;
  private boolean suspending;

  CarriedTaskThread(Steppable task) {
    super(task);
    thread = Jdk.newCarriedThread(this, this);
  }

  /** The JDK calls this, from any thread, when a thread with this scheduler can go on. */
  @Override
  public void execute(Runnable resumable) {
    if (continuation == null) {
      continuation = resumable;
    }
    if (resumable == continuation) {
      open();
    } else {
      // A virtual thread that was started inside the task inherited its scheduler.
      Jdk.defaultScheduler().execute(resumable);
    }
  }

  @Override
  public void step() {
    Steppable task = task();
    Baton baton = task.baton();
    suspending = false;
    try {
      if (wake()) {
        do {
          pass();
          baton.carrier.mount(requireNonNull(continuation));
        } while (!suspending && thread.isAlive());
      }
    } finally {
      baton.takeBack();
    }
    if (suspending) {
      task.suspended();
    } else {
      // Virtual threads that the task started keep this object, as their scheduler.
      forgetTask();
      access = null;
      baton.throwIfFailed();
    }
  }

  /** A thread that yields has told its scheduler that it can go on, so the gate is open. */
  @Override
  void resume() {}

  @Override
  public void run() {
    try {
      task().runBody();
    } catch (Throwable error) {
      task().baton().fail(error);
    }
  }

  @Override
  @SuppressWarnings("ThreadPriorityCheck")
  public boolean suspend() {
    suspending = true;
    try {
      Thread.yield();
      return !suspending; // The next step has cleared it, if there was a suspension at all.
    } finally {
      suspending = false;
    }
  }

  @Override
  public boolean isFor(Thread candidate) {
    return candidate == thread;
  }

  @Override
  public @Nullable LoopAccess access() {
    return access;
  }

  @Override
  public void setAccess(@Nullable LoopAccess access) {
    this.access = access;
  }
}
