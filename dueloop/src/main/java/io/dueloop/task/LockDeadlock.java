package io.dueloop.task;

import io.dueloop.TaskThreads;
import io.dueloop.internal.job.Frames;
import io.dueloop.internal.thread.LockOwners;
import io.dueloop.internal.util.Log;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.SharedThreads;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Ends the deadlock in which the running task or callback is blocked on a lock that a suspended
 * task holds. The lock may be a monitor, one of the JDK's exclusive locks, or a class that the task
 * is initializing.
 *
 * <p>No exception can reach a thread that is blocked in this way. So the suspended task gets a step
 * out of turn, in which its await throws and the lock is released. An instance is one look at one
 * hold-up. It has a thread of its own, since looking is slow and the step runs users' code.
 */
final class LockDeadlock {
  static final String CURE = "Await outside of it, or use an AsyncLock, which a task may hold.";

  /** Looking may read the stack of every task, so a loop with many must be held up for longer. */
  private static final long PATIENCE_PER_TASK_NANOS = 10 * Nanos.MICRO;

  private final LoopTasks tasks;
  private final Thread blocked;
  private final BooleanSupplier sameCallback;
  private final Thread.State state;
  private final StackTraceElement[] stack;

  private LockDeadlock(LoopTasks tasks, Thread blocked, BooleanSupplier sameCallback) {
    this.tasks = tasks;
    this.blocked = blocked;
    this.sameCallback = sameCallback;
    state = blocked.getState();
    stack = blocked.getStackTrace();
  }

  /** On the watchdog's thread. */
  static void lookFor(LoopTasks tasks, Thread holder, BooleanSupplier sameCallback) {
    LockDeadlock look = new LockDeadlock(tasks, holder, sameCallback);
    if (tasks.liveTasks() > 0 && (LockOwners.waitsForLock(holder) || look.mayWaitForClass())) {
      SharedThreads.create("dueloop-deadlock-check", look::run).start();
    }
  }

  /** The JVM shows such a thread as running. A carried task cannot suspend in an initializer. */
  private boolean mayWaitForClass() {
    return state == Thread.State.RUNNABLE
        && tasks.loop.taskThreads() != TaskThreads.CARRIED
        && stack.length > 0;
  }

  private void run() {
    LockSupport.parkNanos(tasks.liveTasks() * PATIENCE_PER_TASK_NANOS);
    // A task may catch the exception and await again, still inside the lock.
    while (isStillBlocked()) {
      TaskState<?> owner = findOwner();
      if (owner == null || !fail(owner)) {
        return;
      }
    }
  }

  private boolean isStillBlocked() {
    return Arrays.equals(blocked.getStackTrace(), stack)
        && blocked.getState() == state
        && sameCallback.getAsBoolean();
  }

  private @Nullable TaskState<?> findOwner() {
    boolean forClass = mayWaitForClass();
    Set<Long> owners = forClass ? Set.of() : LockOwners.behind(blocked);
    for (TaskState<?> task : tasks.live.snapshot()) {
      Thread thread = task.taskThread.thread();
      if (thread != blocked
          && (forClass
              ? LockOwners.initializesWantedClass(thread)
              : owners.contains(LockOwners.idOf(thread)))) {
        return task;
      }
    }
    return null;
  }

  /** Returns whether the task had its step. */
  private boolean fail(TaskState<?> owner) {
    TaskState<?> running = tasks.running();
    String other = running == null ? "a callback" : running.describe();
    IllegalStateException error =
        new IllegalStateException(
            owner.describe()
                + (mayWaitForClass()
                    ? " awaits inside a class initializer"
                    : " awaits while it holds a lock")
                + " that "
                + other
                + " is blocked on, so "
                + tasks.loop
                + " cannot go on. "
                + CURE
                + Frames.section(
                    owner.describe() + " awaits here:",
                    Frames.withoutOurs(owner.taskThread.thread().getStackTrace()))
                + Frames.section(other + " is blocked here:", Frames.withoutOurs(stack)));
    Thread thread = owner.taskThread.thread();
    return isStillBlocked()
        && tasks.baton.lend(
            blocked,
            owner.taskThread,
            () -> owner.refuseAwaitOutOfTurn(error),
            () -> refuseToWaitFor(thread, owner));
  }

  /** On the thread that was blocked, which has got the lock and waits for the baton. */
  private void refuseToWaitFor(Thread thread, TaskState<?> owner) {
    if (LockOwners.waitsForLock(thread)
        && LockOwners.behind(thread).contains(LockOwners.idOf(blocked))) {
      throw new IllegalStateException(
          "This call on "
              + tasks.loop
              + " holds a lock that task "
              + Log.quote(owner.name())
              + " is blocked on, and must wait for that task's step. Use an AsyncLock."
              + Frames.section(
                  owner.describe() + " is blocked here:",
                  Frames.withoutOurs(thread.getStackTrace())));
    }
  }
}
