package io.dueloop.internal.loop;

import static java.util.Objects.requireNonNull;

import io.dueloop.EventLoop;
import io.dueloop.internal.util.Nanos;
import java.time.Duration;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * A loop that a simulation runs one iteration at a time, on the thread that built it. It counts as
 * running from then until {@link #close}, and the watchdog does not see it.
 */
public final class SimulatedLoop {
  /** What {@link #nextWake} gives if callbacks are ready. */
  public static final long AT_ONCE = Long.MIN_VALUE;

  private static volatile @Nullable BiFunction<EventLoop.Builder, World, EventLoop> factory;

  private final Engine engine;
  private final Scheduler scheduler;

  /** Builds the loop in a world. */
  public SimulatedLoop(EventLoop.Builder builder, World world) {
    engine = Engine.of(requireNonNull(factory).apply(builder, world));
    scheduler = engine.scheduler;
    engine.lifecycle.beginStepping();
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
    if (!scheduler.ready.isEmpty() || scheduler.inbox.size() > 0) {
      return AT_ONCE;
    }
    return Math.min(scheduler.timers.firstDeadline(), scheduler.wallClock.nextLook());
  }

  /** Runs one iteration, which never waits. */
  public void iterate() {
    CurrentLoop.set(engine);
    scheduler.ownership.setRunner(Thread.currentThread());
    try {
      engine.iteration.run(false, Nanos.NEVER);
    } finally {
      scheduler.ownership.setRunner(null);
      CurrentLoop.set(null);
    }
  }

  /** From a task: ends the iteration as soon as that task suspends. */
  public void endIterationWithThisStep() {
    engine.iteration.endBatch();
  }

  /** Runs other loops from within this one's code, on the thread that built it. */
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

  /** Closes the loop with no grace period. */
  public void close() {
    engine.lifecycle.endStepping();
    loop().close(Duration.ZERO);
  }
}
