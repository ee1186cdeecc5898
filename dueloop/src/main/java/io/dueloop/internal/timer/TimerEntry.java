package io.dueloop.internal.timer;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.job.InternalCallback;
import io.dueloop.internal.job.Job;
import org.jspecify.annotations.Nullable;

/**
 * A callback with a deadline: the entry of the timer queue and of the ready queue in one object.
 * Only the loop's owner may use it, and only a {@link TimerQueue} sets, moves or cancels it.
 *
 * <pre>
 * IDLE --set--&gt; queued: in a chunk, IN_RUN or IN_HEAP --deadline--&gt; DUE --run--&gt; IDLE
 *
 * any state --cancel--&gt; CANCELLED, for good
 * IN_RUN, IN_HEAP or DUE --set again--&gt; MOVED, for good
 * </pre>
 *
 * <p>The heap, the run and the ready queue cannot take an entry out of their middle. So an entry
 * that is set again while one of them holds it stays there, dead, and forwards to a new entry, its
 * <em>stand-in</em>. A stand-in that has to move is replaced in turn, so forwarding takes one step.
 */
public class TimerEntry implements Job {
  static final int IN_RUN = -1;
  static final int IN_HEAP = -2;
  private static final int DUE = -3;
  private static final int IDLE = -4;
  private static final int CANCELLED = -5;
  private static final int MOVED = -6;

  /** The stand-in once it has moved, and null once it is cancelled. */
  private @Nullable Runnable callback;

  private long deadline;

  /** Breaks ties between equal deadlines. */
  private long order;

  /** One of the constants above, or else its location in the {@link ChunkTable}. */
  private int state = IDLE;

  public TimerEntry(Runnable callback) {
    this.callback = callback;
  }

  /** The deadline that was set last. */
  public final long when() {
    return current().deadline;
  }

  public final boolean isCancelled() {
    return current().state == CANCELLED;
  }

  /** Whether it is set, and has not run yet. */
  public final boolean isPending() {
    return current().state >= DUE;
  }

  /** Whether it has run, and has been neither set again nor cancelled since. */
  public final boolean isIdle() {
    return current().state == IDLE;
  }

  /** For an entry found in the ready queue: whether it will call its callback from there. */
  public final boolean isDue() {
    return state == DUE;
  }

  /** Orders two timers of one queue as they would run. */
  public final int compareRunOrder(TimerEntry other) {
    TimerEntry mine = current();
    TimerEntry theirs = other.current();
    int byDeadline = Long.compare(mine.deadline, theirs.deadline);
    return byDeadline != 0 ? byDeadline : Long.compare(mine.order, theirs.order);
  }

  @Override
  public final void run() {
    if (state == DUE) {
      state = IDLE;
      requireNonNull(callback).run();
    }
  }

  @Override
  public final void atClose() {
    if (state >= DUE) {
      state = CANCELLED;
      callback = null;
    }
  }

  @Override
  public final @Nullable Runnable inner() {
    return callback;
  }

  @Override
  public final boolean isInternal() {
    return InternalCallback.is(callback);
  }

  // The rest is for the queue. It describes this very object, and never its stand-in.

  /** This entry or, if it has moved, its stand-in. */
  final TimerEntry current() {
    return state == MOVED ? (TimerEntry) requireNonNull(callback) : this;
  }

  /** Takes this entry out of {@code queue}, and returns the one to queue in its place. */
  final TimerEntry detachFrom(TimerQueue queue) {
    TimerEntry entry = current();
    if (entry.isInChunk()) {
      queue.remove(entry.state);
      entry.state = IDLE;
    } else if (entry.state >= DUE) {
      TimerEntry standIn = new TimerEntry(requireNonNull(entry.callback));
      entry.cancelIn(queue);
      state = MOVED;
      callback = standIn;
      return standIn;
    }
    return entry;
  }

  final void cancelIn(TimerQueue queue) {
    if (isQueued()) {
      queue.compactIfNeeded();
      queue.remove(state);
    }
    state = CANCELLED;
    callback = null;
  }

  final void setDeadline(long deadline, long order) {
    this.deadline = deadline;
    this.order = order;
  }

  final void setLocation(int location) {
    state = location;
  }

  final void markDue() {
    state = DUE;
  }

  final long deadline() {
    return deadline;
  }

  final long order() {
    return order;
  }

  final boolean isInChunk() {
    return state >= 0;
  }

  final boolean precedes(TimerEntry other) {
    return deadline < other.deadline || (deadline == other.deadline && order < other.order);
  }

  /**
   * Loads this entry into the processor's cache, and returns {@link #isQueued}. An entry may span
   * two cache lines, so this also reads the callback, which a queued entry always has.
   */
  final boolean prefetchIfQueued() {
    return isQueued() && callback != null;
  }

  final boolean isQueued() {
    return state >= IN_HEAP;
  }
}
