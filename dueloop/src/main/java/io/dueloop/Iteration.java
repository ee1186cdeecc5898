package io.dueloop;

import io.dueloop.internal.Host;
import io.dueloop.internal.Job;
import io.dueloop.internal.Origin;
import org.jspecify.annotations.Nullable;

/** One turn of the loop. This is the only place that runs callbacks. */
final class Iteration {
  private final Engine engine;
  private final ReadyQueue ready;
  private final TimerQueue timers;
  private final SlowCallbacks slowCallbacks;

  /** The position in the ready queue at which the present batch ends. */
  private int batchEnd;

  private long horizon;
  private boolean inBatch;
  private long count;

  Iteration(Engine engine, SlowCallbacks slowCallbacks) {
    this.engine = engine;
    this.ready = engine.ready;
    this.timers = engine.timers;
    this.slowCallbacks = slowCallbacks;
  }

  /**
   * Runs one iteration.
   *
   * @param horizon the loop time past which it neither waits nor takes timers
   */
  void run(boolean mayWait, long horizon) {
    this.horizon = horizon;
    collect(mayWait);
    runBatch();
  }

  private void collect(boolean mayWait) {
    count++;
    timers.dropCancelled();
    if (mayWait && ready.isEmpty()) {
      engine.waiter.pollUntil(Math.min(timers.firstDeadline(), horizon));
    } else {
      engine.channels.pollNow();
    }
    engine.inbox.drainTo(ready);
    if (timers.pending() > 0) {
      timers.moveDue(Math.min(engine.time.now(), horizon), ready);
    }
    batchEnd = ready.tail();
  }

  private void runBatch() {
    inBatch = true;
    try {
      while (ready.head() != batchEnd) {
        runFirst();
      }
    } finally {
      inBatch = false;
    }
  }

  /** Runs the entry at the head of the ready queue, and then removes it. */
  void runFirst() {
    Runnable entry = ready.first();
    try {
      if (engine.debug) {
        slowCallbacks.runTimed(entry);
      } else {
        entry.run();
      }
    } catch (Throwable error) {
      engine.failures.callbackThrew(Origin.of(entry), error);
    } finally {
      ready.removeFirst();
    }
  }

  /**
   * See {@link Host#relay}. The entry that it returns takes the running one's place at the head.
   */
  <T extends Job> @Nullable T relay(Class<T> type) {
    int next = ready.head() + 1;
    if (!inBatch || engine.debug || next == ready.tail() || !type.isInstance(ready.get(next))) {
      return null;
    }
    if (next == batchEnd) {
      if (!engine.lifecycle.goesOn() || !engine.channels.pollRunsNoCallbacks()) {
        return null;
      }
      collect(false);
    }
    ready.removeFirst();
    return type.cast(ready.first());
  }

  /** Another thread may ask, and gets a recent answer. */
  long count() {
    return count;
  }

  /** The ready entries besides the running one. Another thread may ask. */
  int waitingCallbacks() {
    return Math.max(0, ready.size() - (inBatch ? 1 : 0));
  }
}
