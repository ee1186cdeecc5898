package io.dueloop.internal.wait;

import io.dueloop.task.Promise;
import org.jspecify.annotations.Nullable;

/**
 * Suspended tasks in their order of arrival. A task keeps its place until it resumes, even once it
 * has been woken or cancelled. Every operation takes amortized constant time for each task.
 */
public final class WaitQueue {

  private @Nullable Entry first;
  private @Nullable Entry last;

  /** All before this entry have been woken or cancelled. */
  private @Nullable Entry firstAsleep;

  /** All before this entry have been cancelled. */
  private @Nullable Entry firstUncancelled;

  public boolean isEmpty() {
    return first == null;
  }

  /** Gives the calling task the last place. */
  public Entry enqueue() {
    return enqueue(new Promise<>());
  }

  /**
   * Gives the last place to a task that waits in several queues on one signal. The first queue to
   * complete the signal has woken it, and the others pass it over. The task awaits the signal
   * itself, and must then {@link Entry#leave} each queue.
   */
  public Entry enqueue(Promise<Boolean> signal) {
    Entry entry = new Entry(last, signal);
    if (last == null) {
      first = entry;
    } else {
      last.next = entry;
    }
    last = entry;
    firstAsleep = firstAsleep == null ? entry : firstAsleep;
    firstUncancelled = firstUncancelled == null ? entry : firstUncancelled;
    return entry;
  }

  /** Gives the calling task the first place. */
  public Entry enqueueFirst() {
    Entry entry = new Entry(null, new Promise<>());
    entry.next = first;
    if (first == null) {
      last = entry;
    } else {
      first.previous = entry;
    }
    first = entry;
    firstAsleep = entry;
    firstUncancelled = entry;
    return entry;
  }

  /** Whether a task waits that is not cancelled, woken or not. */
  public boolean hasContender() {
    while (firstUncancelled != null && firstUncancelled.signal.isCancelled()) {
      firstUncancelled = firstUncancelled.next;
    }
    return firstUncancelled != null;
  }

  /** Wakes the task in the first place, unless it has been woken or cancelled. */
  public void wakeHead() {
    if (first != null) {
      first.wake();
    }
  }

  /** Wakes the first task that still sleeps, and returns whether there was one. */
  public boolean wakeOne() {
    while (firstAsleep != null) {
      Entry entry = firstAsleep;
      firstAsleep = entry.next;
      if (entry.wake()) {
        return true;
      }
    }
    return false;
  }

  public void wakeAll() {
    while (wakeOne()) {}
  }

  /** One task's place. Unless it brought its own signal, the task must await it at once. */
  public final class Entry {
    private Promise<Boolean> signal;
    private boolean woken;
    private @Nullable Entry previous;
    private @Nullable Entry next;

    private Entry(@Nullable Entry previous, Promise<Boolean> signal) {
      this.previous = previous;
      this.signal = signal;
    }

    /** Returns false if the task has been woken or cancelled before. */
    private boolean wake() {
      boolean wasAsleep = signal.complete(true);
      woken |= wasAsleep;
      return wasAsleep;
    }

    /** Suspends until woken, and leaves the queue however that ends. */
    public void await() {
      try {
        Awaits.awaitUnchecked(signal);
      } finally {
        leave();
      }
    }

    /**
     * Suspends until woken, and keeps the place, so that a task that was woken in vain can call
     * this again. It must {@link #leave} in the end.
     */
    public void awaitInPlace() {
      if (woken) {
        woken = false;
        signal = new Promise<>();
        firstAsleep = first;
      }
      Awaits.awaitUnchecked(signal);
    }

    /** Whether this queue woke the task. */
    public boolean wasWoken() {
      return woken;
    }

    /** Gives up the place, once. */
    public void leave() {
      firstAsleep = firstAsleep == this ? next : firstAsleep;
      firstUncancelled = firstUncancelled == this ? next : firstUncancelled;
      if (previous == null) {
        first = next;
      } else {
        previous.next = next;
      }
      if (next == null) {
        last = previous;
      } else {
        next.previous = previous;
      }
    }
  }
}
