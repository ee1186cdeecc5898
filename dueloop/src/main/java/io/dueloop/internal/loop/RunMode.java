package io.dueloop.internal.loop;

import io.dueloop.internal.util.Nanos;

/** What, besides a stop, ends a run. */
public interface RunMode {
  /** Runs an iteration if one is called for, and returns whether the run goes on. */
  boolean iterate(Engine engine);

  /** Whether ready callbacks are sure to get another iteration, with nothing to do before it. */
  default boolean goesOnWhileBusy(Engine engine) {
    return false;
  }

  RunMode NOT_AT_ALL = engine -> false;

  RunMode ONCE =
      engine -> {
        engine.iteration.run(false, Nanos.NEVER);
        return false;
      };

  RunMode FOREVER = endless(false);
  RunMode UNTIL_IDLE = endless(true);

  private static RunMode endless(boolean unlessIdle) {
    return new RunMode() {
      @Override
      public boolean iterate(Engine engine) {
        if (unlessIdle && !hasWork(engine) && engine.channels.needPolling()) {
          // Only a poll notices that a channel is closed, and this one must not wait.
          int position = engine.iteration.position();
          engine.iteration.run(false, Nanos.NEVER);
          if (engine.iteration.position() != position) {
            return true;
          }
        }
        if (unlessIdle && !hasWork(engine) && !engine.channels.needPolling()) {
          return false;
        }
        engine.iteration.run(true, Nanos.NEVER);
        return true;
      }

      @Override
      public boolean goesOnWhileBusy(Engine engine) {
        return true;
      }
    };
  }

  /** Apart from channels. */
  private static boolean hasWork(Engine engine) {
    engine.scheduler.timers.dropCancelled();
    return !engine.scheduler.ready.isEmpty()
        || engine.scheduler.nextWakeUp() != Nanos.NEVER
        || engine.pending.hasOutsideWork()
        || !engine.scheduler.inbox.isEmpty();
  }

  /**
   * Until a point in loop time, and then until what was due by then has no follow-ups left. A chain
   * of follow-ups may be endless, so there are bounds on it.
   */
  final class Until implements RunMode {
    private static final int FOLLOW_UPS_ALWAYS_RUN = 100;
    private static final int FOLLOW_UPS_AT_MOST = 1_000_000;
    private static final long OVERRUN_NANOS = 100 * Nanos.MILLI;

    private final long end;
    private int followUps;
    private long reachedAt;

    public Until(long end) {
      this.end = end;
    }

    @Override
    public boolean goesOnWhileBusy(Engine engine) {
      return engine.scheduler.time.now() < end;
    }

    @Override
    public boolean iterate(Engine engine) {
      engine.iteration.run(true, end);
      long now = engine.scheduler.time.now();
      if (now < end) {
        return true;
      }
      if (followUps++ == 0) {
        reachedAt = now;
      }
      boolean endless =
          followUps
              > (now - reachedAt > OVERRUN_NANOS ? FOLLOW_UPS_ALWAYS_RUN : FOLLOW_UPS_AT_MOST);
      engine.scheduler.timers.dropCancelled();
      return !endless
          && (!engine.scheduler.ready.isEmpty() || engine.scheduler.nextWakeUp() <= end);
    }
  }
}
