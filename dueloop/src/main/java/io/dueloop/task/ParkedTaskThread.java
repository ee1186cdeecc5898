package io.dueloop.task;

import io.dueloop.TaskThreads;
import io.dueloop.internal.CurrentLoop;
import io.dueloop.internal.Jdk;
import io.dueloop.internal.StackRoom;

/**
 * A task on an ordinary virtual or platform thread, which parks between its steps. When one task
 * follows another, the baton goes straight there and the loop's thread sleeps on.
 */
final class ParkedTaskThread extends TaskThread {

  /** Made in advance, since there is no stack left to make it when it is needed. */
  private final Runnable recall = this::recall;

  private volatile boolean spinning;

  private boolean started;

  ParkedTaskThread(TaskState<?> task, TaskThreads kind) {
    super(task);
    if (kind == TaskThreads.VIRTUAL) {
      thread = Jdk.newVirtualThread(this);
    } else {
      thread = new Thread(this, task.name());
      thread.setDaemon(true);
    }
  }

  @Override
  void step() {
    LoopTasks tasks = task.tasks();
    if (wake()) {
      tasks.loopGate.passEagerly();
    }
    tasks.takeBatonBack();
  }

  /** Returns false if the task has ended without a step, and the caller still has the baton. */
  private boolean wake() {
    if (!task.beginStep()) {
      return false;
    }
    if (started) {
      open();
      return true;
    }
    started = true;
    return startThread();
  }

  @Override
  public void run() {
    try {
      task.runBody();
    } finally {
      CurrentLoop.set(null);
      passBatonOn();
    }
  }

  @Override
  boolean suspend() {
    StackRoom.ensure();
    task.suspended();
    passBatonOn();
    try {
      pass();
    } catch (StackOverflowError tooDeepToPark) {
      // A virtual thread needs room in proportion to its stack. It must not throw out of turn.
      spinning = true;
      task.tasks().access.enqueueThreadsafe(recall);
      passSpinning();
      spinning = false;
      throw tooDeepToPark;
    }
    return true;
  }

  private void recall() {
    if (spinning) {
      task.resumeAtOnce();
    }
  }

  private void passBatonOn() {
    LoopTasks tasks = task.tasks();
    for (Step next = tasks.access.takeNextIf(Step.class);
        next != null;
        next = tasks.access.takeNextIf(Step.class)) {
      if (((ParkedTaskThread) next.task.taskThread).wake()) {
        return;
      }
    }
    tasks.loopGate.open();
  }
}
