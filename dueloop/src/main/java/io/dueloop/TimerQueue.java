package io.dueloop;

import io.dueloop.internal.Nanos;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * Pending timers, earliest first; equal deadlines fire in the order they were set. A timer that is
 * cancelled or moved stays, dead, until it reaches the head or a purge removes it.
 *
 * <p>It is a 4-ary heap. The deadlines stand in an array of their own, so that sifting follows no
 * pointer except to break a tie. Only the loop's owner may change it.
 */
final class TimerQueue {
  private static final int SMALLEST = 128;

  /** A purge needs more timers than this in the queue, and more than half of them dead. */
  private static final int PURGE_ABOVE = 100;

  private long[] deadlines = new long[SMALLEST];
  private Timer[] timers = new Timer[SMALLEST];
  private int size;
  private int live;
  private long nextOrder;

  void add(Timer timer, long deadline) {
    if (size == timers.length) {
      resize(size + size / 2);
    }
    timer.queued(deadline, nextOrder++);
    live++;
    int hole = size++;
    while (hole > 0) {
      int parent = (hole - 1) >> 2;
      if (deadlines[parent] <= deadline) {
        break; // The newest timer loses every tie.
      }
      put(hole, deadlines[parent], timers[parent]);
      hole = parent;
    }
    put(hole, deadline, timer);
  }

  /** Notes that a timer in this queue has just died. */
  void oneDied() {
    live--;
    purgeIfMostlyDead();
  }

  /** How many timers are alive. Another thread may ask, and gets a recent answer. */
  int pending() {
    return live;
  }

  void dropCancelled() {
    purgeIfMostlyDead();
    while (size > live && !timers[0].isQueued()) {
      removeFirst();
    }
  }

  /** No live timer is due before this; after {@link #dropCancelled}, one is due exactly then. */
  long firstDeadline() {
    return size == 0 ? Nanos.NEVER : deadlines[0];
  }

  /** Returns the sum of how late they are, each counted from {@code floor} at the earliest. */
  long moveDue(long now, long floor, ReadyQueue ready) {
    long lateness = 0;
    while (size > 0 && deadlines[0] <= now) {
      Timer timer = removeFirst();
      if (timer.isQueued()) {
        live--;
        timer.fellDue();
        ready.add(timer);
        lateness += now - Math.max(timer.when(), floor);
      }
    }
    return lateness;
  }

  /** Shows each live timer that is due by {@code time}, in no order. */
  void forEachDue(long time, Consumer<Timer> visitor) {
    visit(0, time, visitor);
  }

  private void visit(long index, long time, Consumer<Timer> visitor) {
    if (index < size && deadlines[(int) index] <= time) {
      if (timers[(int) index].isQueued()) {
        visitor.accept(timers[(int) index]);
      }
      for (int child = 1; child <= 4; child++) {
        visit(4 * index + child, time, visitor);
      }
    }
  }

  void cancelAll() {
    forEachDue(Nanos.NEVER, Timer::atClose);
    size = 0;
    live = 0;
    deadlines = new long[SMALLEST];
    timers = new Timer[SMALLEST];
  }

  private void purgeIfMostlyDead() {
    if (size > PURGE_ABOVE && size - live > live) {
      purge();
    }
  }

  private void purge() {
    int kept = 0;
    for (int i = 0; i < size; i++) {
      if (timers[i].isQueued()) {
        put(kept++, deadlines[i], timers[i]);
      }
    }
    Arrays.fill(timers, kept, size, null);
    size = kept;
    for (int i = (size - 2) >> 2; i >= 0; i--) {
      siftDown(i, deadlines[i], timers[i]);
    }
    shrinkIfSparse();
  }

  @SuppressWarnings("NullAway") // Places beyond size are never read.
  private Timer removeFirst() {
    Timer first = timers[0];
    Timer last = timers[--size];
    timers[size] = null;
    if (size > 0) {
      siftDown(0, deadlines[size], last);
    }
    shrinkIfSparse();
    return first;
  }

  private void siftDown(int start, long deadline, Timer timer) {
    int hole = start;
    int lastParent = (size - 2) >> 2;
    while (hole <= lastParent) {
      int best = 4 * hole + 1;
      int end = Math.min(best + 4, size);
      for (int child = best + 1; child < end; child++) {
        if (precedes(child, deadlines[best], timers[best])) {
          best = child;
        }
      }
      if (!precedes(best, deadline, timer)) {
        break;
      }
      put(hole, deadlines[best], timers[best]);
      hole = best;
    }
    put(hole, deadline, timer);
  }

  private boolean precedes(int index, long deadline, Timer timer) {
    long own = deadlines[index];
    return own < deadline || (own == deadline && timers[index].order() < timer.order());
  }

  private void put(int index, long deadline, Timer timer) {
    deadlines[index] = deadline;
    timers[index] = timer;
  }

  private void shrinkIfSparse() {
    if (size < timers.length / 8 && timers.length > SMALLEST) {
      resize(Math.max(SMALLEST, size * 2));
    }
  }

  private void resize(int capacity) {
    long[] resized = Arrays.copyOf(deadlines, capacity);
    timers = Arrays.copyOf(timers, capacity);
    deadlines = resized;
  }
}
