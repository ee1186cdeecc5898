package io.dueloop.internal.thread;

import io.dueloop.internal.job.InternalCallback;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.util.StackRoom;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * A task on an ordinary virtual or platform thread, which parks between its steps. After a step it
 * does the loop's work itself, for as long as no user can tell: it runs {@link InternalCallback}s,
 * polls without waiting, and passes the baton straight to the next task. The loop's thread sleeps
 * on.
 */
final class ParkedTaskThread extends TaskThread {

  /** Made in advance, since there is no stack left to make it when it is needed. */
  private final Runnable recall = this::recall;

  private volatile boolean spinning;

  /** Whether the stack is known to have room for the loop's work, until the next step. */
  private boolean roomChecked;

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
    } catch (Throwable error) {
      task().baton().fail(error);
    }
    passBatonOn(true);
  }

  @Override
  public boolean suspend() {
    StackRoom.ensure();
    task().suspended();
    passBatonOn(false);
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

  /**
   * Whatever goes wrong, such as a full heap, somebody gets the baton.
   *
   * @param ended whether the task has ended, so that its whole stack is free
   */
  private void passBatonOn(boolean ended) {
    Baton baton = task().baton();
    Engine loop = baton.loop;
    baton.keep();
    roomChecked = ended;
    try {
      for (Runnable next; !baton.isWantedBack() && (next = peekNext(loop)) != null; ) {
        if (next instanceof Steppable.Entry step) {
          loop.iteration.moveOn();
          if (step.taskThread().wake()) {
            return;
          }
        } else if (mayRun(loop, next) && hasRoom()) {
          loop.iteration.moveOn();
          loop.iteration.runInternal(next);
        } else {
          break;
        }
      }
    } catch (Throwable error) {
      baton.fail(error);
    }
    baton.loopGate.open();
  }

  /** With nothing ready, the loop's next move is a search for deadlocks, which needs stack. */
  private @Nullable Runnable peekNext(Engine loop) {
    return loop.iteration.waitingCallbacks() > 0 || hasRoom() ? loop.peekNext() : null;
  }

  private boolean hasRoom() {
    roomChecked = roomChecked || StackRoom.isAmple();
    return roomChecked;
  }

  /** A simulation may crash a host inside any callback, and needs that to be on its own thread. */
  private static boolean mayRun(Engine loop, Runnable entry) {
    return loop.world == null && InternalCallback.is(entry);
  }
}
