package io.dueloop.task;

import io.dueloop.TaskThreads;
import io.dueloop.internal.CurrentHost;
import io.dueloop.internal.Jdk;

/**
 * A task on an ordinary virtual or platform thread, which parks between its steps. When one task
 * follows another, the baton goes straight there and the loop's thread sleeps on.
 */
final class ParkedStrand extends Strand {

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
    fiber.suspended();
    passBatonOn();
    take();
    return true;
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
