package io.dueloop.internal.loop;

import io.dueloop.internal.job.Job;
import io.dueloop.internal.queue.ReadyQueue;
import io.dueloop.internal.util.Nanos;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The steps of closing a loop, run once by the thread that holds it. A fatal error does not cut
 * them short, since that would strand the hand-offs behind it: the first is thrown at the end.
 */
final class Shutdown {
  /** What tasks get for unwinding once every await throws. One that loops on that is abandoned. */
  private static final int UNWIND_ITERATIONS = 1_000;

  private static final long UNWIND_NANOS = 500 * Nanos.MILLI;

  /** The bound on a chain of hand-offs that never falls quiet. */
  private static final int FOLLOW_UP_ROUNDS = 32;

  private final Engine engine;
  private final Scheduler scheduler;
  private final ReadyQueue ready;
  private long graceNanos;
  private @Nullable VirtualMachineError fatal;
  private boolean interrupted;

  /** The loop time at which the grace period of {@link #step} ends, or -1 before the first. */
  private long steppedUntil = -1;

  Shutdown(Engine engine) {
    this.engine = engine;
    this.scheduler = engine.scheduler;
    this.ready = scheduler.ready;
  }

  /** Returns whether everything ended within the grace period. */
  boolean run(long graceNanos) {
    this.graceNanos = graceNanos;
    if (!isStepping()) {
      engine.pending.forgetLostOutput();
    }
    boolean inTime = runSteps();
    if (fatal != null) {
      throw fatal;
    }
    return inTime && !engine.pending.hasLostOutput();
  }

  /**
   * For a simulation, in which nothing may wait: takes the next step of the grace period. Once this
   * returns false, {@link #run} with no grace does the rest.
   */
  boolean step(long graceNanos) {
    if (!isStepping()) {
      steppedUntil = Nanos.plus(scheduler.time.now(), graceNanos);
      engine.stop.beginShutdown();
      engine.pending.forgetLostOutput();
      runHandOffs();
      return true;
    }
    if (!hasWorkToEnd() || scheduler.time.now() >= steppedUntil) {
      return false;
    }
    engine.withTasks(TaskLifecycle::cancelTasks);
    iterate(false, steppedUntil);
    return true;
  }

  boolean isStepping() {
    return steppedUntil >= 0;
  }

  long steppedUntil() {
    return steppedUntil;
  }

  private boolean hasWorkToEnd() {
    return engine.liveTasks() > 0 || engine.pending.finishOutputs();
  }

  private boolean runSteps() {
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
    } catch (VirtualMachineError error) {
      putOff(error);
      return false;
    } finally {
      try {
        discardTheRest();
      } finally {
        if (interrupted) {
          Thread.currentThread().interrupt();
        }
      }
    }
  }

  /** The grace runs out on the loop's clock, or in real time if that clock stands still. */
  private boolean endTasks(long end, long started) {
    while (hasWorkToEnd()) {
      engine.withTasks(TaskLifecycle::cancelTasks);
      iterate(true, end);
      if (scheduler.time.now() >= end || System.nanoTime() - started >= graceNanos) {
        break;
      }
    }
    boolean inTime = engine.liveTasks() == 0;
    if (!inTime) {
      unwind();
    }
    return inTime;
  }

  private void unwind() {
    engine.graceOver = true;
    engine.withTasks(TaskLifecycle::unwindSurvivors);
    iterate(false, Nanos.NEVER);
    while (engine.liveTasks() > 0 && iterateUntilFewerTasks()) {}
  }

  /** Returns false if it gave up. Nested groups end one level at a time, however deep they are. */
  private boolean iterateUntilFewerTasks() {
    int before = engine.liveTasks();
    long started = System.nanoTime();
    for (int left = UNWIND_ITERATIONS;
        left > 0 && System.nanoTime() - started < UNWIND_NANOS;
        left--) {
      iterate(false, Nanos.NEVER);
      if (engine.liveTasks() < before) {
        return true;
      }
    }
    return false;
  }

  private void iterate(boolean mayWait, long horizon) {
    interrupted |= Thread.interrupted();
    try {
      engine.iteration.run(mayWait, horizon);
    } catch (VirtualMachineError error) {
      putOff(error);
    }
  }

  private void runFirst() {
    try {
      engine.iteration.runFirst();
    } catch (VirtualMachineError error) {
      putOff(error);
    }
  }

  private void putOff(VirtualMachineError error) {
    if (fatal == null) {
      fatal = error;
    }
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
        runFirst();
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
      for (List<Runnable> hooks = engine.takeCloseHooks();
          !hooks.isEmpty();
          hooks = engine.takeCloseHooks()) {
        hooks.forEach(ready::add);
        drain();
      }
      engine.withTasks(TaskLifecycle::loopClosed);
    } finally {
      engine.finished = true;
      engine.views.loopClosed();
      scheduler.timers.cancelAll();
      scheduler.wallClock.clear();
      engine.channels.close();
    }
  }

  private void drain() {
    while (!ready.isEmpty()) {
      if (ready.first() instanceof Job job && !isHandOff(job)) {
        ready.set(ready.head(), job::atClose);
      }
      runFirst();
    }
  }
}
