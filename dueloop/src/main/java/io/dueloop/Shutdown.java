package io.dueloop;

import io.dueloop.internal.TaskLifecycle;
import io.dueloop.internal.job.Job;
import io.dueloop.internal.queue.ReadyQueue;
import io.dueloop.internal.util.Nanos;
import java.util.List;

/** The steps of closing a loop, run once by the thread that holds it. */
final class Shutdown {
  /** What tasks get for unwinding once every await throws. One that loops on that is abandoned. */
  private static final int UNWIND_ITERATIONS = 1_000;

  private static final long UNWIND_NANOS = 500 * Nanos.MILLI;

  /** The bound on a chain of hand-offs that never falls quiet. */
  private static final int FOLLOW_UP_ROUNDS = 32;

  private final Engine engine;
  private final Scheduler scheduler;
  private final EngineAccess access;
  private final ReadyQueue ready;
  private final long graceNanos;
  private boolean interrupted;

  Shutdown(Engine engine, long graceNanos) {
    this.engine = engine;
    this.scheduler = engine.scheduler;
    this.access = engine.access;
    this.ready = scheduler.ready;
    this.graceNanos = graceNanos;
  }

  /** Returns whether everything ended within the grace period. */
  boolean run() {
    interrupted = Thread.interrupted();
    try {
      runHandOffs();
      long end = Nanos.plus(scheduler.time.now(), graceNanos);
      long started = System.nanoTime();
      boolean inTime = endTasks(end, started);
      engine.channels.closeForeign();
      if (engine.channels.pollRunsHandlers()) {
        // The handlers of those channels have follow-ups, and may even have spawned tasks.
        for (int round = 0; round < FOLLOW_UP_ROUNDS && runHandOffs(); round++) {}
        inTime = inTime && endTasks(end, started);
      }
      return inTime;
    } finally {
      discardTheRest();
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** The grace runs out on the loop's clock, or in real time if that clock stands still. */
  private boolean endTasks(long end, long started) {
    while (access.liveTasks() > 0 || engine.pending.hasCloseBlocker()) {
      access.withTasks(TaskLifecycle::cancelTasks);
      iterate(true, end);
      if (scheduler.time.now() >= end || System.nanoTime() - started >= graceNanos) {
        break;
      }
    }
    boolean inTime = access.liveTasks() == 0;
    if (!inTime) {
      unwind();
    }
    return inTime;
  }

  private void unwind() {
    access.endGrace();
    access.withTasks(TaskLifecycle::unwindSurvivors);
    iterate(false, Nanos.NEVER);
    long started = System.nanoTime();
    for (int left = UNWIND_ITERATIONS;
        left > 0 && access.liveTasks() > 0 && System.nanoTime() - started < UNWIND_NANOS;
        left--) {
      iterate(false, Nanos.NEVER);
    }
  }

  private void iterate(boolean mayWait, long horizon) {
    interrupted |= Thread.interrupted();
    engine.iteration.run(mayWait, horizon);
  }

  /**
   * Runs the callbacks that were promised a run, and returns whether there were any. The other
   * entries keep their order.
   */
  private boolean runHandOffs() {
    boolean any = false;
    scheduler.inbox.drainTo(ready);
    for (int left = ready.size(); left > 0; left--) {
      Runnable entry = ready.first();
      if (isHandOff(entry)) {
        any = true;
        engine.iteration.runFirst();
      } else {
        ready.removeFirst();
        ready.add(entry);
      }
    }
    return any;
  }

  private static boolean isHandOff(Runnable entry) {
    return !(entry instanceof Job job) || job.isHandOff();
  }

  private void discardTheRest() {
    scheduler.closed = true;
    scheduler.inbox.seal(ready);
    try {
      drain();
      for (List<Runnable> hooks = access.takeCloseHooks();
          !hooks.isEmpty();
          hooks = access.takeCloseHooks()) {
        hooks.forEach(ready::add);
        drain();
      }
      access.withTasks(TaskLifecycle::loopClosed);
    } finally {
      access.finish();
      engine.views.loopClosed();
      scheduler.timers.cancelAll();
      engine.channels.close();
    }
  }

  private void drain() {
    while (!ready.isEmpty()) {
      if (ready.first() instanceof Job job && !isHandOff(job)) {
        ready.set(ready.head(), job::atClose);
      }
      engine.iteration.runFirst();
    }
  }
}
