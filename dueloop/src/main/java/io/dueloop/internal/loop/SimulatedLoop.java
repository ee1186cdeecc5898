package io.dueloop.internal.loop;

import static java.util.Objects.requireNonNull;

import io.dueloop.EventLoop;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * A loop that a simulation runs one step at a time, on its own thread. {@code start} gives it no
 * thread, {@code close} leaves the closing to further steps, and the watchdog does not see it.
 */
public final class SimulatedLoop {
  /** What {@link #nextWake} gives if callbacks are ready. */
  public static final long AT_ONCE = Long.MIN_VALUE;

  private static volatile @Nullable BiFunction<EventLoop.Builder, World, EventLoop> factory;

  private final Engine engine;
  private final Scheduler scheduler;

  /** Never started. It is the owner that a refused caller is told of. */
  private @Nullable Thread standIn;

  /** Whether the last step of closing did something, so that the next may have more to do. */
  private boolean closingGoesOn;

  /** Builds the loop in a world. */
  public SimulatedLoop(EventLoop.Builder builder, World world) {
    engine = Engine.of(requireNonNull(factory).apply(builder, world));
    scheduler = engine.scheduler;
  }

  /** Called once, as {@link EventLoop} is initialized. */
  public static void setFactory(BiFunction<EventLoop.Builder, World, EventLoop> build) {
    factory = build;
  }

  public EventLoop loop() {
    return engine.loop;
  }

  /** The loop time at which it next has work, channels apart; {@link Long#MAX_VALUE} for never. */
  public long nextWake() {
    Shutdown shutdown = engine.lifecycle.shutdown;
    if (!scheduler.ready.isEmpty()
        || !scheduler.inbox.isEmpty()
        || closingGoesOn
        || (scheduler.closing && !shutdown.isStepping())) {
      return AT_ONCE;
    }
    long next = Math.min(scheduler.timers.firstDeadline(), scheduler.wallClock.nextLook());
    return shutdown.isStepping() ? Math.min(next, shutdown.steppedUntil()) : next;
  }

  /**
   * Takes a step, which never waits: an iteration, or no more than {@code most} callbacks of one.
   * Between iterations, a loop other than the host's main one stops or closes if it was asked to.
   */
  public void step(int most) {
    Iteration iteration = engine.iteration;
    CurrentLoop.set(engine);
    scheduler.ownership.setRunner(Thread.currentThread());
    engine.stop.setRunner(Thread.currentThread());
    try {
      if (scheduler.closing && !iteration.isPartlyRun()) {
        stepShutdown();
        return;
      }
      iteration.runPart(most);
      if (engine.stop.isRequested()
          && !scheduler.closing
          && !iteration.isPartlyRun()
          && !requireNonNull(engine.world).isMainLoop()) {
        engine.lifecycle.endStepping();
      }
    } finally {
      scheduler.ownership.setRunner(null);
      CurrentLoop.set(null);
    }
  }

  private void stepShutdown() {
    boolean isFirst = !engine.lifecycle.shutdown.isStepping();
    int position = engine.iteration.position();
    if (engine.lifecycle.stepShutdown()) {
      closingGoesOn = isFirst || engine.iteration.position() != position;
    } else {
      close();
    }
  }

  /**
   * Says whether code on the simulation's thread may use the running loop as its owner. It may not
   * while that code is another loop's of the same host, which would have a thread of its own.
   */
  public void lend(boolean toThisThread) {
    if (engine.lifecycle.isRunning()) {
      scheduler.ownership.setOwner(toThisThread ? Thread.currentThread() : standIn());
    }
  }

  private Thread standIn() {
    if (standIn == null) {
      standIn = new Thread(null, null, engine.name, 0, false);
    }
    return standIn;
  }

  public boolean hasClosed() {
    return engine.lifecycle.hasClosed();
  }

  /** Whether the caller, which runs code of this loop, is a task that can still suspend. */
  public boolean maySuspend() {
    TaskLifecycle tasks = engine.taskLifecycle();
    return tasks != null && tasks.isCallerATask() && !engine.isGraceOver();
  }

  /** From a task: ends the iteration as soon as that task suspends. */
  public void endIterationWithThisStep() {
    engine.iteration.endBatch();
  }

  /** Runs other loops from within this one's code, on the simulation's thread. */
  public void setAside(Runnable others) {
    Engine current = CurrentLoop.get();
    Thread runner = scheduler.ownership.holder();
    scheduler.ownership.setRunner(null);
    CurrentLoop.set(null);
    try {
      others.run();
    } finally {
      scheduler.ownership.setRunner(runner);
      CurrentLoop.set(current);
    }
  }

  /** From any thread: the thread that has the baton, as recently seen. */
  public @Nullable Thread holder() {
    return scheduler.ownership.holder();
  }

  /** Reports the failures from before this loop time that nobody has looked at. */
  public void reportUnseenFailures(long before) {
    engine.withTasks(tasks -> tasks.reportUnseenFailures(before));
  }

  /** It will take no further step, so its tasks must hold up nobody on a queue that they share. */
  public void crashed() {
    engine.callRunEndHooks();
  }

  /** Closes the loop with no grace period. */
  public void close() {
    engine.lifecycle.closeNow();
  }
}
