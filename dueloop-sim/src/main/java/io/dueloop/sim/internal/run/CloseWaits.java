package io.dueloop.sim.internal.run;

import io.dueloop.EventLoop;
import io.dueloop.internal.loop.World;
import io.dueloop.internal.util.Nanos;
import io.dueloop.sim.internal.events.Event;
import io.dueloop.task.Async;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The calls of {@code close} that wait for loops of one process. A real one blocks its thread, so
 * the caller's loop takes no step meanwhile. A task suspends. Other code is on the simulation's
 * thread, and has the run played on top of it. With the agent, any caller simply blocks.
 */
final class CloseWaits {
  private final Run run;
  private final List<Wait> waits = new ArrayList<>(0);

  /** A group tells all its loops before it waits for any, and those share one wait. */
  private @Nullable Wait next;

  CloseWaits(Run run) {
    this.run = run;
  }

  /** Returns what waits for a loop that has just been asked to close. */
  Runnable add(HostLoop closing, long patienceNanos) {
    if (next == null) {
      next = new Wait(Nanos.plus(run.events.now(), patienceNanos));
    }
    next.loops.add(closing);
    return next::await;
  }

  /** A loop of the process may have closed. */
  void loopEnded() {
    for (Wait wait : waits) {
      if (wait.allHaveClosed()) {
        run.events.schedule(wait, run.events.now());
      }
    }
  }

  /** As an event, it is the end of the wait. */
  private final class Wait extends Event {
    final List<HostLoop> loops = new ArrayList<>();
    private final long deadline;
    private @Nullable HostLoop blocked;
    private @Nullable Thread parked;
    private boolean over;

    Wait(long deadline) {
      this.deadline = deadline;
    }

    boolean allHaveClosed() {
      return loops.stream().allMatch(loop -> loop.simulated.hasClosed());
    }

    void await() {
      if (next != this) {
        return;
      }
      next = null;
      HostProcess caller = run.thread.running();
      if (caller == null || caller.isFrozen() || !run.isPlaying() || allHaveClosed()) {
        return;
      }
      waits.add(this);
      run.events.schedule(this, deadline);
      if (caller.guest != null) {
        parked = Thread.currentThread();
        park();
        return;
      }
      if (World.ofCaller() instanceof HostLoop own && own.loop().inLoop()) {
        blocked = own;
        own.setBlocked(true);
      }
      if (run.thread.equals(Thread.currentThread())) {
        playMeanwhile(caller);
      } else {
        suspend(caller.active());
      }
    }

    private void park() {
      boolean interrupted = false;
      while (!over) {
        interrupted |= Thread.interrupted();
        LockSupport.park(this);
      }
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }

    private void playMeanwhile(HostProcess caller) {
      caller.setAside(() -> run.playUntil(() -> over));
      if (caller.isFrozen()) {
        throw caller.host.stopCaller(caller, "has crashed while it closed a loop");
      }
    }

    private void suspend(HostLoop own) {
      EventLoop loop = own.loop();
      boolean debug = loop.isDebug();
      try {
        if (own.simulated.maySuspend()) {
          loop.setDebug(false); // It refuses to suspend in a monitor, where blocking is fine.
          own.simulated.endIterationWithThisStep();
          Async.uncancellable(Async::yieldNow);
        }
      } finally {
        loop.setDebug(debug);
        run.events.cancel(this);
        fire();
      }
    }

    @Override
    protected void fire() {
      if (!over) {
        over = true;
        waits.remove(this);
        if (parked != null) {
          LockSupport.unpark(parked);
        }
        if (blocked != null) {
          blocked.setBlocked(false);
        }
      }
    }
  }
}
