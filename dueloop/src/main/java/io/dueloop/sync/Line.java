package io.dueloop.sync;

import io.dueloop.EventLoop;
import io.dueloop.internal.CurrentHost;
import io.dueloop.internal.Host;
import io.dueloop.internal.Sneaky;
import io.dueloop.task.Promise;
import io.dueloop.task.Task;
import org.jspecify.annotations.Nullable;

/**
 * Suspended tasks in their order of arrival. A task keeps its place until it resumes, even once it
 * has been woken or cancelled. Every operation takes amortized constant time for each task.
 */
final class Line {
  private @Nullable Host host;
  private @Nullable Place first;
  private @Nullable Place last;

  /** All before this place have been woken or cancelled. */
  private @Nullable Place firstAsleep;

  /** All before this place have been cancelled. */
  private @Nullable Place firstUncancelled;

  /** Checks the caller of a suspending method, and binds the line to its loop. */
  void checkTask(String method) {
    Task.current();
    Host current = CurrentHost.get();
    if (host != current) {
      check(method);
      host = current;
    }
  }

  /** Checks the caller of a method that never suspends. */
  void check(String method) {
    if (host != null) {
      host.check(method);
    }
  }

  /** Gives the calling task the last place. */
  Place join() {
    Place place = new Place(last);
    if (last == null) {
      first = place;
    } else {
      last.next = place;
    }
    last = place;
    firstAsleep = firstAsleep == null ? place : firstAsleep;
    firstUncancelled = firstUncancelled == null ? place : firstUncancelled;
    return place;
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
      Place place = firstAsleep;
      firstAsleep = place.next;
      if (place.signal.complete(true)) {
        return true;
      }
    }
    return false;
  }

  void wakeAll() {
    while (wakeOne()) {}
  }

  final class Place {
    private final Promise<Boolean> signal = new Promise<>(EventLoop.current());
    private @Nullable Place previous;
    private @Nullable Place next;

    private Place(@Nullable Place previous) {
      this.previous = previous;
    }

    /** Suspends until woken, and leaves the line however that ends. */
    void sleep() {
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
