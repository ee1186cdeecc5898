package io.dueloop;

import static java.time.Duration.ofNanos;

import java.time.Duration;

/** The figures behind {@link LoopStats}. */
record Snapshot(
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
  static Snapshot of(Engine engine) {
    return new Snapshot(
        engine.timers.pending(),
        engine.iteration.waitingCallbacks() + engine.inbox.size(),
        engine.host.liveTasks(),
        engine.channels.count(),
        engine.iteration.count(),
        ofNanos(engine.activity.busyNanos()),
        ofNanos(engine.activity.waitedNanos()),
        engine.holdUps.stalls(),
        engine.holdUps.lags(),
        engine.lateness.timers(),
        ofNanos(engine.lateness.totalNanos()),
        ofNanos(engine.lateness.worstNanos()));
  }

  @Override
  public double utilisation() {
    return busyTime.isZero() ? 0 : (double) busyTime.toNanos() / busyTime.plus(idleTime).toNanos();
  }
}
