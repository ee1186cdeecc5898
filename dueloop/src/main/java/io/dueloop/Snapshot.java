package io.dueloop;

/** The figures behind {@link LoopStats}. */
record Snapshot(int pendingTimers, int backlog, int channels, long iterations)
    implements LoopStats {
  static Snapshot of(Engine engine) {
    return new Snapshot(
        engine.timers.pending(),
        engine.iteration.waitingCallbacks() + engine.inbox.size(),
        engine.channels.count(),
        engine.iteration.count());
  }
}
