package io.dueloop.sync;

import io.dueloop.internal.util.Require;
import io.dueloop.internal.wait.WaitQueue;
import io.dueloop.task.CancelledError;
import java.util.concurrent.BrokenBarrierException;

/**
 * Holds tasks until a set number have arrived, lets them all go, and can then be used again.
 *
 * <p>It belongs to the first loop that uses it, and only that loop's owner may use it. A suspending
 * method throws {@link CancelledError} if its task is cancelled.
 *
 * <p>With more waiters than parties, it wakes them all in each round, as asyncio's does.
 */
public final class AsyncBarrier {
  /**
   * A round goes from FILLING to DRAINING when the last party arrives, and back when the last has
   * left. A reset with parties inside leads to RESETTING, which also ends when the last has left.
   * An abort leads from any state to BROKEN, which only a reset ends.
   */
  private enum State {
    FILLING,
    DRAINING,
    RESETTING,
    BROKEN
  }

  private final LoopBinding binding = new LoopBinding();

  /** The parties inside, and the newcomers who wait for those to leave. */
  private final WaitQueue waiters = new WaitQueue();

  private final int parties;
  private State state = State.FILLING;
  private int inside;
  private int passed;

  /** A barrier for this many tasks, at least one. */
  public AsyncBarrier(int parties) {
    this.parties = Require.atLeast(1, parties, "parties");
  }

  /**
   * Suspends until all parties have arrived. A cancelled task gives up its place, and breaks
   * nothing.
   *
   * @return a different number for each task of a round; the last to arrive gets 0
   * @throws BrokenBarrierException if the barrier is broken, or is reset meanwhile
   */
  public int await() throws BrokenBarrierException {
    binding.checkTask("await");
    while (isEmptying()) {
      sleep();
    }
    checkIntact();
    try {
      if (++inside == parties) {
        passed = 0;
        change(State.DRAINING);
      }
      while (state == State.FILLING) {
        sleep();
      }
      checkIntact();
      return passed++;
    } finally {
      if (--inside == 0) {
        change(isEmptying() ? State.FILLING : state);
      }
    }
  }

  private void sleep() {
    try {
      waiters.enqueue().await();
    } catch (Throwable cancelledOrRefused) {
      waiters.wakeOne();
      throw cancelledOrRefused;
    }
  }

  private boolean isEmptying() {
    return state == State.DRAINING || state == State.RESETTING;
  }

  private void checkIntact() throws BrokenBarrierException {
    if (state == State.BROKEN || state == State.RESETTING) {
      throw new BrokenBarrierException(
          isBroken()
              ? "The barrier was aborted. Call reset() to use it again."
              : "The barrier was reset during the wait.");
    }
  }

  private void change(State next) {
    state = next;
    waiters.wakeAll();
  }

  /** Fails the tasks that wait, and makes the barrier as new. It does not suspend. */
  public void reset() {
    binding.check("reset");
    change(inside > 0 ? State.RESETTING : State.FILLING);
  }

  /** Fails the tasks that wait and all that come, until {@link #reset}. It does not suspend. */
  public void abort() {
    binding.check("abort");
    change(State.BROKEN);
  }

  /** Whether it has been aborted and not reset. */
  public boolean isBroken() {
    binding.checkQuery("isBroken");
    return state == State.BROKEN;
  }

  /** How many tasks wait for the rest to arrive. */
  public int waiting() {
    binding.checkQuery("waiting");
    return state == State.FILLING ? inside : 0;
  }
}
