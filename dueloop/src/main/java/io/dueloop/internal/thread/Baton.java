package io.dueloop.internal.thread;

import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.util.Sneaky;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The right to run code on one loop, as it goes from the loop's thread to a task's and back. Only
 * the thread that holds it may call this.
 */
public final class Baton {
  final Engine loop;
  Carrier carrier;

  /** Where the loop's thread waits while a task has the baton on a thread of its own. */
  EagerGate loopGate;

  /** Whether the present step is one of {@link #lend}. */
  private boolean lent;

  private @Nullable Steppable running;

  /** Whether the loop's thread was interrupted during its present wait at the gate. */
  private volatile boolean wantedBack;

  /** What our own code threw on a task's thread, where there is nobody to catch it. */
  private @Nullable Throwable failure;

  public Baton(Engine loop) {
    this.loop = loop;
    this.carrier = new Carrier(loop.world != null);
    this.loopGate =
        new EagerGate() {
          @Override
          void onInterrupt() {
            wantedBack = true;
          }
        };
  }

  public void passTo(TaskThread holder) {
    running = holder.task();
    loop.ownership.passBaton(holder.thread);
  }

  /**
   * From any thread: runs one step of a suspended task out of turn, while the holder of the baton
   * is blocked. The caller stands in for the loop's thread, with a carrier and a gate of its own.
   * Returns whether the step ran.
   *
   * @param prepare runs first, with the baton, and tells whether the task may have its step
   * @param deadlockCheck see {@code Ownership.borrowFrom}
   */
  public boolean lend(
      Thread blocked, TaskThread task, BooleanSupplier prepare, Runnable deadlockCheck) {
    AtomicBoolean stepped = new AtomicBoolean();
    loop.ownership.borrowFrom(
        blocked,
        () -> {
          if (prepare.getAsBoolean()) {
            stepOutOfTurn(task);
            stepped.set(true);
          }
        },
        deadlockCheck);
    return stepped.get();
  }

  private void stepOutOfTurn(TaskThread task) {
    Steppable wasRunning = running;
    Carrier usualCarrier = carrier;
    EagerGate usualGate = loopGate;
    boolean wasLent = lent;
    carrier = new Carrier(false);
    loopGate = new EagerGate();
    lent = true;
    try {
      task.step();
    } catch (Throwable error) {
      fail(error);
    } finally {
      carrier.runEnded();
      running = wasRunning;
      carrier = usualCarrier;
      loopGate = usualGate;
      lent = wasLent;
    }
  }

  /** On the loop's thread, after a step. */
  void takeBack() {
    running = null;
    loop.ownership.passBaton(null);
  }

  /** The caller has it, but runs no task. It may be the loop's thread, or a suspended task's. */
  void keep() {
    running = null;
    loop.ownership.passBaton(Thread.currentThread());
  }

  /** Whether it must go back to the loop's thread, and not on to another task. */
  boolean isWantedBack() {
    return wantedBack || lent || failure != null;
  }

  /** Has the loop's thread throw this once the baton is back. It takes no heap. */
  void fail(Throwable error) {
    failure = failure == null ? error : failure;
  }

  /** On the loop's thread, after a wait at {@link #loopGate}. */
  void endWait() {
    if (wantedBack && !lent) {
      wantedBack = false;
    }
  }

  /** On the loop's thread. */
  void throwIfFailed() {
    Throwable error = failure;
    if (error != null) {
      failure = null;
      throw Sneaky.<RuntimeException>rethrow(error);
    }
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
