package io.dueloop.internal.loop;

import io.dueloop.Poller;
import io.dueloop.internal.job.Origin;
import io.dueloop.internal.job.TraceSink;
import io.dueloop.internal.queue.Ownership;
import io.dueloop.internal.queue.ReadyQueue;
import io.dueloop.internal.timer.Lateness;
import io.dueloop.internal.timer.TimerQueue;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.watchdog.BusyTime;
import io.dueloop.internal.watchdog.Sampler;
import io.dueloop.internal.watchdog.StallRecord;
import io.dueloop.internal.watchdog.StallTracker;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One iteration of the loop, in two phases. It first <em>collects</em> ready channels, hand-offs
 * and due timers in the ready queue, and then runs all that the queue holds as one <em>batch</em>.
 * This is the only place that runs callbacks.
 */
public final class Iteration {
  private final Scheduler scheduler;
  private final Ownership ownership;
  private final ReadyQueue ready;
  private final TimerQueue timers;
  private final Channels channels;
  private final IdleWait idleWait;
  private final Lateness lateness;
  private final BusyTime busyTime;
  private final StallTracker stalls;
  private final FailureReporter failures;
  private final Runnable whenIdle;
  private long count;
  private long horizon;

  /** The positions in the ready queue between which the present batch lies. */
  private int batchStart;

  private int batchEnd;
  private boolean collecting;
  private boolean inBatch;

  /** Whether {@link #runPart} has left some of a batch, and where that batch ends. */
  private boolean partlyRun;

  private int wholeBatchEnd;

  /** A poller's own handler, while it runs, and how many of those have ended. */
  private @Nullable Runnable inPoll;

  private int ranInPoll;
  private volatile @Nullable Tracer tracer;

  Iteration(
      Scheduler scheduler,
      Channels channels,
      IdleWait idleWait,
      Lateness lateness,
      Sampler sampler,
      FailureReporter failures,
      Runnable whenIdle) {
    this.scheduler = scheduler;
    this.ownership = scheduler.ownership;
    this.ready = scheduler.ready;
    this.timers = scheduler.timers;
    this.channels = channels;
    this.idleWait = idleWait;
    this.lateness = lateness;
    this.busyTime = sampler.busyTime();
    this.stalls = sampler.stalls();
    this.failures = failures;
    this.whenIdle = whenIdle;
  }

  /**
   * Runs one iteration.
   *
   * @param horizon the loop time past which it neither waits nor takes timers
   */
  void run(boolean mayWait, long horizon) {
    this.horizon = horizon;
    count++;
    collect(mayWait);
    runBatch();
    end();
  }

  /**
   * For a simulation: begins an iteration that never waits, or goes on with one, and runs no more
   * than so many of its entries.
   */
  void runPart(int most) {
    if (!partlyRun) {
      horizon = Nanos.NEVER;
      count++;
      collect(false);
      wholeBatchEnd = batchEnd;
    }
    batchEnd = ready.head() + Math.min(most, wholeBatchEnd - ready.head());
    runBatch();
    partlyRun = ready.head() != wholeBatchEnd;
    if (!partlyRun) {
      end();
    }
  }

  boolean isPartlyRun() {
    return partlyRun;
  }

  private void end() {
    stalls.endIteration(position() - batchStart);
    if (ready.isEmpty()) {
      whenIdle.run();
    }
  }

  private void collect(boolean mayWait) {
    collecting = true;
    int ranBefore = ranInPoll;
    timers.dropCancelled();
    boolean waits = mayWait && ready.isEmpty();
    if (waits) {
      pollUntil(
          Math.min(
              scheduler.time.virtual() == null ? scheduler.nextWakeUp() : timers.firstDeadline(),
              horizon));
    } else {
      channels.pollNow();
    }
    scheduler.inbox.drainTo(ready);
    if (waits || timers.pending() > 0) {
      long now = scheduler.time.now();
      if (scheduler.wallClock.nextLook() <= now) {
        scheduler.wallClock.look(now);
      }
      lateness.takeDue(now, Math.min(now, horizon));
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
    idleWait.pollUntil(deadline);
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

  /** Makes the running entry the last of its batch. The others stay in the ready queue. */
  void endBatch() {
    batchEnd = ready.head() + 1;
    inBatch = false;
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
    ownership.check("The poller's dispatcher");
    if (!collecting || inPoll != null) {
      handler.run(); // It is part of the callback that is running.
      return;
    }
    busyTime.busy();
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
      ownership.awaitTurn(false);
    } catch (Throwable error) {
      ownership.awaitTurn(false);
      // A task that held the baton may have moved on to a later entry.
      failures.callbackThrew(Origin.of(collecting ? entry : ready.first()), error);
    }
    StallRecord stall = stalls.isStalled() ? stalls.endStall() : null;
    if (tracer != null) {
      tracer.end(stall);
    }
  }

  /**
   * Lets a task whose step has ended do the loop's next move, while the loop's thread stays asleep
   * inside {@link #runFirst}. It returns the entry that comes next, for which it may collect the
   * next iteration. The caller then either calls {@link #moveOn} and runs that entry, or gives the
   * baton back.
   *
   * <p>It returns null if the loop's thread is needed: to wait, to end the run, to run a poller's
   * handlers, or to see the entry end for a trace or a report.
   */
  @Nullable Runnable peekNext(BooleanSupplier willIterateAgain) {
    int next = ready.head() + 1;
    if (!inBatch || tracer != null || stalls.isStalled()) {
      return null;
    }
    if (next == batchEnd
        && !(willIterateAgain.getAsBoolean()
            && !channels.pollRunsHandlers()
            && !stalls.suspectsLag()
            && collectBehind(next))) {
      return null;
    }
    return ready.get(next);
  }

  /**
   * Begins the next iteration while the last entry of this one is still in the ready queue. If that
   * would be empty, it is not begun, since the loop's thread has to wait for its entries.
   */
  private boolean collectBehind(int next) {
    if (next == ready.tail()) {
      whenIdle.run();
      idleWait.linger();
    }
    int start = batchStart;
    collect(false);
    if (next == batchEnd) {
      batchStart = start;
      return false;
    }
    count++;
    batchStart++;
    return true;
  }

  /**
   * After {@link #peekNext}: removes the entry that has ended. The next is now at the head, where
   * {@link #runFirst} will remove it.
   */
  public void moveOn() {
    ready.removeFirst();
  }

  /** After {@link #moveOn}, on a task's thread. A stall report leaves out the frames below this. */
  public void runInternal(Runnable entry) {
    try {
      entry.run();
    } finally {
      ownership.awaitTurn(false);
    }
  }

  /** Makes an entry of the ready queue do nothing, and returns whether it was there. */
  public boolean disarm(Runnable entry) {
    for (int at = ready.head(); at != ready.tail(); at++) {
      if (ready.get(at) == entry && entry != running()) {
        ready.set(at, () -> {});
        return true;
      }
    }
    return false;
  }

  /**
   * From any thread: sets or removes the one trace sink, if {@code expected} is the present one.
   */
  public synchronized boolean replaceTraceSink(
      @Nullable TraceSink expected, @Nullable TraceSink next) {
    Tracer present = tracer;
    if ((present == null ? null : present.sink) != expected) {
      return false;
    }
    tracer = next == null ? null : new Tracer(scheduler.time, next);
    return true;
  }

  // Another thread may ask the rest, and gets recent answers.

  public long count() {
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
  public int waitingCallbacks() {
    return Math.max(0, ready.size() - (inBatch ? 1 : 0));
  }
}
