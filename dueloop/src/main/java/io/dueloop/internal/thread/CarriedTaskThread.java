package io.dueloop.internal.thread;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.loop.CurrentLoop;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.util.Jdk;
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
  private @Nullable Engine engine;
  private boolean suspending;

  CarriedTaskThread(Steppable task) {
    super(task);
    thread = Jdk.newCarriedThread(this, this);
  }

  /**
   * The JDK calls this, from any thread, when a thread with this scheduler can go on. A step begins
   * by mounting the thread, so only a step that is under way needs telling, at the gate.
   */
  @Override
  public void execute(Runnable resumable) {
    if (continuation == null) {
      continuation = resumable;
    } else if (resumable != continuation) {
      // A virtual thread that was started inside the task inherited its scheduler.
      Jdk.defaultScheduler().execute(resumable);
    } else if (!isOwnSuspension()) {
      open();
    }
  }

  /**
   * The flag alone does not tell. Another thread that takes a suspended task's stack trace keeps it
   * from being mounted meanwhile, and then schedules it again.
   */
  private boolean isOwnSuspension() {
    Steppable task = taskUnlessEnded();
    return suspending && task != null && task.baton().carrier.isCurrentThread();
  }

  @Override
  public void step() {
    Steppable task = task();
    Baton baton = task.baton();
    suspending = false;
    try {
      if (wake()) {
        Carrier carrier = baton.carrier;
        carrier.mount(requireNonNull(continuation));
        if (!suspending) {
          finishStep(carrier, baton.loop);
        }
      }
    } finally {
      baton.takeBack();
    }
    if (suspending) {
      task.suspended();
    } else {
      // Virtual threads that the task started keep this object, as their scheduler.
      forgetTask();
      engine = null;
      baton.throwIfFailed();
    }
  }

  /** Waits out the task's blocking calls, until it has suspended or ended. */
  private void finishStep(Carrier carrier, Engine loop) {
    while (!suspending && thread.isAlive()) {
      pass();
      // A task that was blocked on a lock need not run beside the step that released the lock.
      loop.ownership.awaitTurnBriefly();
      carrier.mount(requireNonNull(continuation));
    }
  }

  /** A thread that has yielded can be mounted as it is. */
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
  public @Nullable Engine engine() {
    return engine;
  }

  @Override
  public void setEngine(@Nullable Engine engine) {
    this.engine = engine;
  }
}
