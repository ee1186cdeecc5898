package io.dueloop;

import io.dueloop.internal.Job;
import io.dueloop.internal.LoopAccess;
import io.dueloop.internal.Origin;
import io.dueloop.internal.TraceSink;
import org.jspecify.annotations.Nullable;

/** One turn of the loop. This is the only place that runs callbacks. */
final class Iteration {
  private final Engine engine;
  private final ReadyQueue ready;
  private final TimerQueue timers;
  private final StallTracker stalls;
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
  private volatile @Nullable Tracer tracer;

  Iteration(Engine engine) {
    this.engine = engine;
    this.ready = engine.ready;
    this.timers = engine.timers;
    this.stalls = engine.stalls;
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
    stalls.endIteration(position() - batchStart);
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
              engine.time.virtual() == null ? timers.nextWakeUp() : timers.firstDeadline(),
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
    Tracer tracer = this.tracer;
    if (tracer != null) {
      tracer.beginWait();
    }
    engine.idleWait.pollUntil(deadline);
    if (tracer != null) {
      tracer.endWait();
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
    engine.busyTime.busy();
    inPoll = handler;
    try {
      dispatch(handler);
    } finally {
      inPoll = null;
      ranInPoll++;
    }
  }

  private void dispatch(Runnable entry) {
    Tracer tracer = this.tracer;
    if (tracer != null) {
      tracer.begin(entry);
    }
    try {
      entry.run();
    } catch (Throwable error) {
      engine.failures.callbackThrew(Origin.of(entry), error);
    }
    Stall stall = stalls.isStalled() ? stalls.endStall() : null;
    if (tracer != null) {
      tracer.end(stall);
    }
  }

  /**
   * See {@link LoopAccess#takeNextIf}. The entry that it returns takes the running one's place at
   * the head.
   */
  <T extends Job> @Nullable T takeNextIf(Class<T> type) {
    int next = ready.head() + 1;
    if (!inBatch
        || tracer != null
        || stalls.isStalled()
        || next == ready.tail()
        || !type.isInstance(ready.get(next))) {
      return null;
    }
    if (next == batchEnd) {
      if (!engine.lifecycle.willIterateAgain()
          || engine.channels.pollRunsHandlers()
          || stalls.suspectsLag()) {
        return null;
      }
      collect(false);
      batchStart++;
    }
    ready.removeFirst();
    return type.cast(ready.first());
  }

  /** From any thread. See {@link LoopAccess#replaceTraceSink}. */
  synchronized boolean replaceTraceSink(@Nullable TraceSink expected, @Nullable TraceSink next) {
    Tracer present = tracer;
    if ((present == null ? null : present.sink) != expected) {
      return false;
    }
    tracer = next == null ? null : new Tracer(engine.time, next);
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
