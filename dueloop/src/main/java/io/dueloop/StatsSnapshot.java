package io.dueloop;

import static java.time.Duration.ofNanos;

import io.dueloop.internal.loop.Engine;
import java.time.Duration;

/** The figures behind {@link LoopStats}. */
record StatsSnapshot(
    int pendingTimers,
    int backlog,
    int tasks,
    int channels,
    long iterations,
    Duration busyTime,
    Duration idleTime,
    long stalls,
    long lags,
    long dueTimers,
    Duration totalLateness,
    Duration worstLateness)
    implements LoopStats {
  static StatsSnapshot of(Engine engine) {
    return new StatsSnapshot(
        engine.scheduler.timers.pending(),
        engine.iteration.waitingCallbacks() + engine.scheduler.inbox.size(),
        engine.liveTasks(),
        engine.channels.count(),
        engine.iteration.count(),
        ofNanos(engine.sampler.busyTime().busyNanos()),
        ofNanos(engine.sampler.busyTime().waitedNanos()),
        engine.sampler.stalls().stalls(),
        engine.sampler.stalls().lags(),
        engine.lateness.timers(),
        ofNanos(engine.lateness.totalNanos()),
        ofNanos(engine.lateness.worstNanos()));
  }

  @Override
  public double utilisation() {
    return busyTime.isZero() ? 0 : (double) busyTime.toNanos() / busyTime.plus(idleTime).toNanos();
  }
}
