package io.dueloop.internal.loop;

import io.dueloop.internal.executor.ExecutorTarget;
import io.dueloop.internal.job.Propagation;
import io.dueloop.internal.job.WithCallSite;
import io.dueloop.internal.queue.Inbox;
import io.dueloop.internal.queue.Ownership;
import io.dueloop.internal.queue.ReadyQueue;
import io.dueloop.internal.timer.TimerEntry;
import io.dueloop.internal.timer.TimerQueue;
import io.dueloop.internal.timer.WallClockQueue;
import io.dueloop.internal.util.Log;
import io.dueloop.internal.util.Require;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * How work enters a loop: the three queues, and the checks on who may add to them. A loop goes from
 * open to {@link #closing} to {@link #closed}, and never back.
 */
public final class Scheduler implements ExecutorTarget {
  public final LoopTime time;
  public final Ownership ownership;
  public final ReadyQueue ready = new ReadyQueue();
  public final TimerQueue timers = new TimerQueue();
  public final WallClockQueue wallClock;
  public final Inbox inbox;
  final Propagation propagation;
  final @Nullable World world;
  public volatile boolean debug;

  /** Set when work from other threads is no longer accepted. */
  public volatile boolean closing;

  /** Set when no work at all is accepted. */
  public volatile boolean closed;

  /** Whether the present run is on a thread that we started for it. */
  boolean onOwnThread;

  private final String name;

  /** {@code alarm} ends the loop's sleep. */
  Scheduler(Settings settings, Runnable alarm) {
    name = settings.name();
    propagation = settings.propagation();
    world = settings.world();
    debug = settings.debug();
    time = new LoopTime(settings.clock(), settings.virtualTime());
    wallClock = new WallClockQueue(timers, time::instant);
    ownership = new Ownership(name, CurrentLoop::describeCaller);
    inbox = new Inbox(alarm);
  }

  /** When the timers next need the loop. */
  long nextWakeUp() {
    return Math.min(timers.nextWakeUp(), wallClock.nextLook());
  }

  /** Checks that the caller may schedule on this loop. */
  public void checkMaySchedule(String method) {
    if (closed) {
      throw rejected(method);
    }
    if (!ownership.inLoop()) {
      ownership.check(method);
      enterBetweenRuns();
    }
  }

  /**
   * Before the owner adds work from outside. Its own hand-offs must keep their place among its
   * other calls.
   */
  void enterBetweenRuns() {
    inbox.drainTo(ready);
    tellTheWorld();
  }

  private boolean handOff(Runnable entry) {
    boolean accepted = inbox.offer(entry);
    tellTheWorld();
    return accepted;
  }

  private void tellTheWorld() {
    if (world != null) {
      world.handedOff();
    }
  }

  /** Checks a call that only the owner may make, and returns the callback to schedule. */
  public Runnable accept(String method, Runnable callback) {
    Runnable prepared = prepare(callback);
    checkMaySchedule(method);
    return prepared;
  }

  /**
   * From any thread: checks a user's callback, and returns it as it is to be queued, in the
   * caller's context.
   */
  public Runnable prepare(Runnable callback) {
    Runnable inContext = propagation.around(Require.given(callback, "callback"));
    return debug ? new WithCallSite(inContext) : inContext;
  }

  @Override
  public void submit(String method, Runnable entry) {
    if (ownership.inLoop() && !closed) {
      ready.add(entry);
    } else if (closing || !handOff(entry)) {
      throw rejected(method);
    }
  }

  @Override
  public void enqueueThreadsafe(Runnable entry) {
    if (ownership.inLoop()) {
      ready.add(entry);
    } else {
      handOff(entry);
    }
  }

  @Override
  public void setTimer(TimerEntry timer, long when) {
    if (!closed && !timer.isCancelled()) {
      timers.reschedule(timer, when);
    }
  }

  @Override
  public void cancelTimer(TimerEntry timer) {
    if (timer.isPending()) {
      timers.cancel(timer);
    }
  }

  @Override
  public Propagation propagation() {
    return propagation;
  }

  @Override
  public long now() {
    return time.now();
  }

  @Override
  public boolean inLoop() {
    return ownership.inLoop();
  }

  @Override
  public boolean ownsItsThread() {
    return onOwnThread;
  }

  @Override
  public boolean isDebug() {
    return debug;
  }

  @Override
  public boolean isClosing() {
    return closing;
  }

  private RejectedExecutionException rejected(String method) {
    return new RejectedExecutionException(
        method
            + " was refused: "
            + this
            + " is closed. Schedule before close(), or on a new loop.");
  }

  @Override
  public String toString() {
    return "loop " + Log.quote(name);
  }
}
