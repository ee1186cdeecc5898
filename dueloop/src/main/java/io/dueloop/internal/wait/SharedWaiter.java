package io.dueloop.internal.wait;

import io.dueloop.internal.job.InternalCallback;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.loop.PendingWork.Hold;
import io.dueloop.internal.loop.World;
import io.dueloop.internal.util.Chain;
import io.dueloop.internal.util.Sneaky;
import io.dueloop.task.Promise;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** One wait of a task or a thread in a {@link SharedWaitQueue}, whose lock guards the fields. */
public abstract class SharedWaiter extends Chain.Link<SharedWaiter> {
  final SharedWaitQueue.Lane lane;

  /** Whether a newcomer took what this waiter was last woken for. */
  boolean overtaken;

  /** The lane's run in which it was counted as awake, or -1. */
  long countedInRun = -1;

  /** The next of those that one call has chosen to wake. */
  @Nullable SharedWaiter nextToWake;

  private SharedWaiter(SharedWaitQueue.Lane lane) {
    this.lane = lane;
  }

  static SharedWaiter ofCaller(SharedWaitQueue.Lane lane, @Nullable Engine loop) {
    return loop == null ? new OfThread(lane) : new OfTask(lane, loop);
  }

  /** Wakes what {@link SharedWaitQueue#choose} returned. Call it without the lock. */
  public static void wakeAll(@Nullable SharedWaiter chosen) {
    while (chosen != null) {
      SharedWaiter waiter = chosen;
      chosen = waiter.nextToWake;
      waiter.wake();
    }
  }

  /**
   * Waits until woken, without the lock. A task throws if it is cancelled. A thread throws {@link
   * InterruptedException}, which the caller must declare.
   */
  public abstract void await();

  abstract void wake();

  private static final class OfTask extends SharedWaiter implements InternalCallback {
    private final Engine loop;
    private final Promise<Boolean> signal;

    OfTask(SharedWaitQueue.Lane lane, Engine loop) {
      super(lane);
      this.loop = loop;
      this.signal = new Promise<>(loop.loop);
    }

    @Override
    public void await() {
      try (Hold unused = loop.pending.newHold().take()) {
        Awaits.awaitUnchecked(signal);
      }
    }

    @Override
    void wake() {
      if (loop.ownership.inLoop() && !loop.isClosing()) {
        run();
      } else {
        loop.enqueueThreadsafe(this);
      }
    }

    @Override
    public void run() {
      signal.complete(true);
    }
  }

  private static final class OfThread extends SharedWaiter {
    private final Thread thread = Thread.currentThread();
    private volatile boolean woken;

    OfThread(SharedWaitQueue.Lane lane) {
      super(lane);
    }

    @Override
    public void await() {
      if (thread instanceof World.Runner) {
        throw World.refusal("A blocking wait for a SharedQueue", "Call put or take in a task.");
      }
      lane.spinner().spinUntil(() -> woken);
      while (!woken) {
        LockSupport.park(this);
        if (Thread.interrupted()) {
          throw Sneaky.<RuntimeException>rethrow(new InterruptedException());
        }
      }
    }

    @Override
    void wake() {
      woken = true;
      LockSupport.unpark(thread);
    }
  }
}
