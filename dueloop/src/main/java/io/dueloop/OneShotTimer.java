package io.dueloop;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.Job;
import io.dueloop.internal.Nanos;
import io.dueloop.internal.Origin;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A one-shot timer: the user's handle, the timer queue's entry and the ready queue's entry in one
 * object of 40 bytes.
 *
 * <p>Its deadline and order never change while the heap or the ready queue holds it. So a timer
 * that is rescheduled there dies where it stands, and from then on forwards to a stand-in.
 */
final class OneShotTimer implements Job, TimerHandle {
  private static final String RESCHEDULE = "rescheduleAt or rescheduleAfter";

  static final int IN_HEAP = -1;

  /** In the ready queue. */
  private static final int DUE = -2;

  /** In no queue: it is new, or has run. */
  private static final int IDLE = -3;

  private static final int CANCELLED = -4;

  /** Forwards to the stand-in that {@link #callback} holds. */
  private static final int MOVED = -5;

  private final Engine engine;
  private @Nullable Runnable callback;
  private long deadline;
  private long order;

  /** One of the constants above, or else its place in the {@link ChunkTable}. */
  private int state = IDLE;

  OneShotTimer(Engine engine, Runnable callback) {
    this.engine = engine;
    this.callback = callback;
  }

  @Override
  public boolean cancel() {
    engine.ownership.check("cancel");
    OneShotTimer timer = current();
    if (!timer.isPending()) {
      return false;
    }
    timer.kill();
    return true;
  }

  /** Cancels it even if it has run, which is how a periodic timer ends from within. */
  boolean cancelForGood() {
    engine.ownership.check("cancel");
    boolean wasAlive = !isCancelled();
    current().kill();
    return wasAlive;
  }

  @Override
  public boolean isCancelled() {
    return current().state == CANCELLED;
  }

  @Override
  public long when() {
    return current().deadline;
  }

  @Override
  public boolean rescheduleAt(long when) {
    engine.ownership.check(RESCHEDULE);
    OneShotTimer timer = current();
    if (timer.state == CANCELLED) {
      return false;
    }
    engine.checkMaySchedule(RESCHEDULE);
    engine.timers.compactIfNeeded();
    if (timer.state > IN_HEAP) {
      engine.timers.remove(timer.state);
      timer.state = IDLE;
    } else if (timer.isPending()) {
      OneShotTimer standIn = new OneShotTimer(engine, requireNonNull(timer.callback));
      timer.kill();
      state = MOVED;
      callback = standIn;
      timer = standIn;
    }
    engine.timers.add(timer, when);
    return true;
  }

  @Override
  public boolean rescheduleAfter(Duration delay) {
    return rescheduleAt(engine.time.after(delay));
  }

  @Override
  public int compareTo(TimerHandle other) {
    OneShotTimer mine = current();
    OneShotTimer theirs =
        (other instanceof PeriodicTimer periodic ? periodic.timer() : (OneShotTimer) other)
            .current();
    int byDeadline = Long.compare(mine.deadline, theirs.deadline);
    return byDeadline != 0 ? byDeadline : Long.compare(mine.order, theirs.order);
  }

  @Override
  public void run() {
    if (state == DUE) {
      state = IDLE;
      requireNonNull(callback).run();
    }
  }

  @Override
  public void atClose() {
    if (isPending()) {
      state = CANCELLED;
      callback = null;
    }
  }

  @Override
  public @Nullable Runnable inner() {
    return callback;
  }

  @Override
  public String toString() {
    return "TimerHandle[" + Origin.of(this).name() + " at " + Nanos.text(when()) + "]";
  }

  void queued(long deadline, long order) {
    this.deadline = deadline;
    this.order = order;
  }

  void setLocation(int place) {
    state = place;
  }

  long deadline() {
    return deadline;
  }

  void fellDue() {
    state = DUE;
  }

  long order() {
    return order;
  }

  boolean isQueued() {
    return state >= IN_HEAP;
  }

  boolean isDue() {
    return state == DUE;
  }

  /** Whether it has run, and has been neither rescheduled nor cancelled since. */
  boolean isIdle() {
    return current().state == IDLE;
  }

  private boolean isPending() {
    return state >= DUE;
  }

  private OneShotTimer current() {
    return state == MOVED ? (OneShotTimer) requireNonNull(callback) : this;
  }

  private void kill() {
    if (isQueued()) {
      engine.timers.compactIfNeeded();
      engine.timers.remove(state);
    }
    state = CANCELLED;
    callback = null;
  }
}
