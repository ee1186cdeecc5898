package io.dueloop.internal.thread;

import io.dueloop.internal.loop.CurrentLoop;
import io.dueloop.internal.util.StackRoom;
import java.util.concurrent.ThreadFactory;

/**
 * A task on an ordinary virtual or platform thread, which parks between its steps. When one task
 * follows another, the baton goes straight there and the loop's thread sleeps on.
 */
final class ParkedTaskThread extends TaskThread {

  /** Made in advance, since there is no stack left to make it when it is needed. */
  private final Runnable recall = this::recall;

  private volatile boolean spinning;

  ParkedTaskThread(Steppable task, ThreadFactory factory) {
    super(task);
    thread = factory.newThread(this);
  }

  @Override
  public void step() {
    Baton baton = task().baton();
    if (wake()) {
      baton.loopGate.passEagerly();
      baton.endWait();
    }
    baton.takeBack();
    baton.throwIfFailed();
  }

  @Override
  void resume() {
    open();
  }

  @Override
  public void run() {
    try {
      task().runBody();
      CurrentLoop.set(null);
    } catch (Throwable error) {
      task().baton().fail(error);
    }
    passBatonOn();
  }

  @Override
  public boolean suspend() {
    StackRoom.ensure();
    task().suspended();
    passBatonOn();
    try {
      pass();
    } catch (StackOverflowError tooDeepToPark) {
      // Parking a virtual thread takes stack. Throwing now would run the task's code without the
      // baton, so ask the loop for an early step, and spin until that comes.
      spinning = true;
      task().baton().loop.enqueueThreadsafe(recall);
      passSpinning();
      spinning = false;
      throw tooDeepToPark;
    }
    return true;
  }

  private void recall() {
    if (spinning) {
      task().resumeAtOnce();
    }
  }

  /** Whatever goes wrong, such as a full heap, somebody gets the baton. */
  private void passBatonOn() {
    Baton baton = task().baton();
    try {
      while (!baton.isWantedBack()) {
        TaskThread next = task().takeNextStep();
        if (next == null) {
          break;
        }
        if (next.wake()) {
          return;
        }
      }
    } catch (Throwable error) {
      baton.fail(error);
    }
    baton.loopGate.open();
  }
}
