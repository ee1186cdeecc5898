package io.dueloop.internal.loop;
import io.dueloop.EventLoop;

import io.dueloop.internal.util.Nanos;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Drives a loop for a simulation: one run that lasts for the loop's life, taken a step at a time.
 */
final class Stepper implements SteppedLoop {
  private final Engine engine;
  private final Scheduler scheduler;

  Stepper(Engine engine) {
    this.engine = engine;
    this.scheduler = engine.scheduler;
    engine.lifecycle.beginStepping();
  }

  @Override
  public EventLoop loop() {
    return engine.access.loop();
  }

  @Override
  public long nextWake() {
    if (!scheduler.ready.isEmpty() || scheduler.inbox.size() > 0) {
      return AT_ONCE;
    }
    return Math.min(scheduler.timers.firstDeadline(), scheduler.wallClock.nextLook());
  }

  @Override
  public void step() {
    CurrentLoop.set(engine.access);
    scheduler.ownership.setRunner(Thread.currentThread());
    try {
      engine.iteration.run(false, Nanos.NEVER);
    } finally {
      scheduler.ownership.setRunner(null);
      CurrentLoop.set(null);
    }
  }

  @Override
  public @Nullable Thread holder() {
    return scheduler.ownership.holder();
  }

  @Override
  public void reportUnseenFailures(long before) {
    engine.access.withTasks(tasks -> tasks.reportUnseenFailures(before));
  }

  @Override
  public void close() {
    engine.lifecycle.endStepping();
    loop().close(Duration.ZERO);
  }
}
