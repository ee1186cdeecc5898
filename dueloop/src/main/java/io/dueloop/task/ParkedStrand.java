package io.dueloop.task;

import io.dueloop.TaskThreads;
import io.dueloop.internal.CurrentHost;
import io.dueloop.internal.Jdk;
import io.dueloop.internal.StackRoom;

/**
 * A task on an ordinary virtual or platform thread, which parks between its steps. When one task
 * follows another, the baton goes straight there and the loop's thread sleeps on.
 */
final class ParkedStrand extends Strand {

  /** Made in advance, since there is no stack left to make it when it is needed. */
  private final Runnable recall = this::recall;

  private volatile boolean spinning;

  private boolean started;

  ParkedStrand(Fiber<?> fiber, TaskThreads kind) {
    super(fiber);
    if (kind == TaskThreads.VIRTUAL) {
      thread = Jdk.newVirtualThread(this);
    } else {
      thread = new Thread(this, fiber.name());
      thread.setDaemon(true);
    }
  }

  @Override
  void step() {
    Tasks tasks = fiber.tasks();
    if (wake()) {
      tasks.loopTurn.takeEagerly();
    }
    tasks.takeBatonBack();
  }

  /** Returns false if the task has ended without a step, and the caller still has the baton. */
  private boolean wake() {
    if (!fiber.beginStep()) {
      return false;
    }
    if (started) {
      give();
      return true;
    }
    started = true;
    return startThread();
  }

  @Override
  public void run() {
    try {
      fiber.runBody();
    } finally {
      CurrentHost.set(null);
      passBatonOn();
    }
  }

  @Override
  boolean suspend() {
    StackRoom.ensure();
    fiber.suspended();
    passBatonOn();
    try {
      take();
    } catch (StackOverflowError tooDeepToPark) {
      // A virtual thread needs room in proportion to its stack. It must not throw out of turn.
      spinning = true;
      fiber.tasks().host.handIn(recall);
      takeSpinning();
      spinning = false;
      throw tooDeepToPark;
    }
    return true;
  }

  private void recall() {
    if (spinning) {
      fiber.resumeAtOnce();
    }
  }

  private void passBatonOn() {
    Tasks tasks = fiber.tasks();
    for (Step next = tasks.host.relay(Step.class);
        next != null;
        next = tasks.host.relay(Step.class)) {
      if (((ParkedStrand) next.fiber.strand).wake()) {
        return;
      }
    }
    tasks.loopTurn.give();
  }
}
