package io.dueloop;

import io.dueloop.internal.Host;
import io.dueloop.internal.Job;
import io.dueloop.internal.Origin;
import io.dueloop.internal.Probe;
import org.jspecify.annotations.Nullable;

/** One turn of the loop. This is the only place that runs callbacks. */
final class Iteration {
  private final Engine engine;
  private final ReadyQueue ready;
  private final TimerQueue timers;
  private final HoldUps holdUps;
  private long count;
  private long horizon;

  /** The positions in the ready queue between which the present batch lies. */
  private int batchStart;

  private int batchEnd;
  private boolean collecting;
  private boolean inBatch;

  /** A poller's own handler, while it runs, and how many of those have ended. */
  private @Nullable Runnable inPoll;

  private int ranInPoll;
  private volatile @Nullable Probing probing;

  Iteration(Engine engine) {
    this.engine = engine;
    this.ready = engine.ready;
    this.timers = engine.timers;
    this.holdUps = engine.holdUps;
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
    holdUps.endIteration(position() - batchStart);
  }

  private void collect(boolean mayWait) {
    count++;
    collecting = true;
    int ranBefore = ranInPoll;
    timers.dropCancelled();
    boolean waits = mayWait && ready.isEmpty();
    if (waits) {
      pollUntil(
          Math.min(
              engine.time.virtual() == null ? timers.nextAttention() : timers.firstDeadline(),
              horizon));
    } else {
      engine.channels.pollNow();
    }
    engine.inbox.drainTo(ready);
    if (waits || timers.pending() > 0) {
      long now = engine.time.now();
      engine.lateness.takeDue(now, Math.min(now, horizon));
    }
    batchStart = ready.head() + ranBefore;
    batchEnd = ready.tail();
    collecting = false;
  }

  private void pollUntil(long deadline) {
    Probing probe = probing;
    if (probe != null) {
      probe.beginWait();
    }
    engine.waiter.pollUntil(deadline);
    if (probe != null) {
      probe.endWait();
    }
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
    try {
      dispatch(ready.first());
    } finally {
      ready.removeFirst();
    }
  }

  /** See {@link Poller#attach}. */
  void runInPoll(Runnable handler) {
    engine.ownership.check("The poller's dispatcher");
    if (!collecting || inPoll != null) {
      handler.run(); // It is part of the callback that is running.
      return;
    }
    engine.activity.busy();
    inPoll = handler;
    try {
      dispatch(handler);
    } finally {
      inPoll = null;
      ranInPoll++;
    }
  }

  private void dispatch(Runnable entry) {
    Probing probe = probing;
    if (probe != null) {
      probe.begin(entry);
    }
    try {
      entry.run();
    } catch (Throwable error) {
      engine.failures.callbackThrew(Origin.of(entry), error);
    }
    Stall stall = holdUps.isStalled() ? holdUps.endStall() : null;
    if (probe != null) {
      probe.end(stall);
    }
  }

  /**
   * See {@link Host#relay}. The entry that it returns takes the running one's place at the head.
   */
  <T extends Job> @Nullable T relay(Class<T> type) {
    int next = ready.head() + 1;
    if (!inBatch
        || probing != null
        || holdUps.isStalled()
        || next == ready.tail()
        || !type.isInstance(ready.get(next))) {
      return null;
    }
    if (next == batchEnd) {
      if (!engine.lifecycle.goesOn()
          || engine.channels.pollRunsHandlers()
          || holdUps.suspectsLag()) {
        return null;
      }
      collect(false);
      batchStart++;
    }
    ready.removeFirst();
    return type.cast(ready.first());
  }

  /** From any thread. See {@link Host#replaceProbe}. */
  synchronized boolean replaceProbe(@Nullable Probe expected, @Nullable Probe next) {
    Probing present = probing;
    if ((present == null ? null : present.probe) != expected) {
      return false;
    }
    probing = next == null ? null : new Probing(engine.time, next);
    return true;
  }

  // Another thread may ask the rest, and gets recent answers.

  long count() {
    return count;
  }

  /** Changes whenever a callback ends. */
  int position() {
    return ready.head() + ranInPoll;
  }

  @Nullable Runnable running() {
    return collecting ? inPoll : ready.peek();
  }

  /** The ready entries besides the running one. */
  int waitingCallbacks() {
    return Math.max(0, ready.size() - (inBatch ? 1 : 0));
  }
}
