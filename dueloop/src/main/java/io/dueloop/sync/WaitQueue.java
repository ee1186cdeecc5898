package io.dueloop.sync;

import io.dueloop.EventLoop;
import io.dueloop.internal.CurrentLoop;
import io.dueloop.internal.LoopAccess;
import io.dueloop.internal.Sneaky;
import io.dueloop.task.Promise;
import io.dueloop.task.Task;
import org.jspecify.annotations.Nullable;

/**
 * Suspended tasks in their order of arrival. A task keeps its place until it resumes, even once it
 * has been woken or cancelled. Every operation takes amortized constant time for each task.
 */
final class WaitQueue {
  private @Nullable LoopAccess access;
  private @Nullable Entry first;
  private @Nullable Entry last;

  /** All before this place have been woken or cancelled. */
  private @Nullable Entry firstAsleep;

  /** All before this place have been cancelled. */
  private @Nullable Entry firstUncancelled;

  /** Checks the caller of a suspending method, and binds the line to its loop. */
  void checkTask(String method) {
    Task.current();
    LoopAccess current = CurrentLoop.get();
    if (access != current) {
      check(method);
      access = current;
    }
  }

  /** Checks the caller of a method that never suspends. */
  void check(String method) {
    if (access != null) {
      access.check(method);
    }
  }

  /** Gives the calling task the last place. */
  Entry enqueue() {
    Entry entry = new Entry(last);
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

  /** Whether a task waits that is not cancelled, woken or not. */
  boolean hasContender() {
    while (firstUncancelled != null && firstUncancelled.signal.isCancelled()) {
      firstUncancelled = firstUncancelled.next;
    }
    return firstUncancelled != null;
  }

  /** Wakes the task in the first place, unless it has been woken or cancelled. */
  void wakeHead() {
    if (first != null) {
      first.signal.complete(true);
    }
  }

  /** Wakes the first task that still sleeps, and returns whether there was one. */
  boolean wakeOne() {
    while (firstAsleep != null) {
      Entry entry = firstAsleep;
      firstAsleep = entry.next;
      if (entry.signal.complete(true)) {
        return true;
      }
    }
    return false;
  }

  void wakeAll() {
    while (wakeOne()) {}
  }

  final class Entry {
    private final Promise<Boolean> signal = new Promise<>(EventLoop.current());
    private @Nullable Entry previous;
    private @Nullable Entry next;

    private Entry(@Nullable Entry previous) {
      this.previous = previous;
    }

    /** Suspends until woken, and leaves the line however that ends. */
    void await() {
      try {
        signal.await();
      } catch (Exception refused) {
        throw Sneaky.<RuntimeException>rethrow(refused);
      } finally {
        leave();
      }
    }

    boolean wasWoken() {
      return signal.isDone() && !signal.isCancelled();
    }

    private void leave() {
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
