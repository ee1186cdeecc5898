package io.dueloop.internal.thread;

import io.dueloop.internal.LoopAccess;
import org.jspecify.annotations.Nullable;

/**
 * The right to run code on one loop, as it goes from the loop's thread to a task's and back. Only
 * the thread that holds it may call this.
 */
public final class Baton {
  final LoopAccess loop;
  final Carrier carrier = new Carrier();

  /** Where the loop's thread waits while a task has the baton on a thread of its own. */
  final Gate loopGate;

  private @Nullable Steppable running;

  /** {@code onInterrupt} hears when the loop's thread is interrupted while it waits for a task. */
  public Baton(LoopAccess loop, Runnable onInterrupt) {
    this.loop = loop;
    this.loopGate =
        new Gate() {
          @Override
          void onInterrupt() {
            onInterrupt.run();
          }
        };
  }

  public void passTo(TaskThread holder) {
    running = holder.task;
    loop.passBaton(holder.thread);
  }

  /** On the loop's thread, after a step. */
  void takeBack() {
    running = null;
    loop.passBaton(Thread.currentThread());
  }

  /** The task that holds it, or null for the loop's thread. Other threads get a recent answer. */
  public @Nullable Steppable running() {
    return running;
  }

  /** A run is about to return, and the next may be on another thread. */
  public void runEnded() {
    carrier.runEnded();
  }
}
