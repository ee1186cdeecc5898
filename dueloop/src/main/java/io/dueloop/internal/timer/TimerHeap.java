package io.dueloop.internal.timer;

import io.dueloop.internal.util.Nanos;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * Timers in exact order. One that is cancelled or moved stays, dead, until it reaches the head or a
 * purge removes it.
 *
 * <p>It is a 4-ary heap. The deadlines stand in an array of their own, so that sifting follows no
 * pointer except to break a tie.
 */
final class TimerHeap {
  private static final int SMALLEST = 128;

  /** A purge needs more timers than this in the heap, and more than half of them dead. */
  private static final int PURGE_ABOVE = 100;

  private long[] deadlines = new long[SMALLEST];
  private TimerEntry[] timers = new TimerEntry[SMALLEST];
  private int size;
  private int dead;

  void add(TimerEntry timer) {
    if (size == timers.length) {
      resize(size + size / 2);
    }
    long deadline = timer.deadline();
    int place = size;
    while (place > 0 && !precedes((place - 1) >> 2, deadline, timer)) {
      place = (place - 1) >> 2;
    }
    timer.setLocation(TimerEntry.IN_HEAP);
    // No call from here on: see StackRoom.
    for (int hole = size++; hole != place; hole = (hole - 1) >> 2) {
      deadlines[hole] = deadlines[(hole - 1) >> 2];
      timers[hole] = timers[(hole - 1) >> 2];
    }
    deadlines[place] = deadline;
    timers[place] = timer;
  }

  void oneDied() {
    dead++;
  }

  void dropCancelled() {
    if (isMostlyDead()) {
      purge();
    }
    while (dead > 0 && !timers[0].isQueued()) {
      removeFirst();
    }
    shrinkIfSparse();
  }

  /** Of the first entry, dead or alive. */
  long firstDeadline() {
    return size == 0 ? Nanos.NEVER : deadlines[0];
  }

  void forEachDue(long time, Consumer<TimerEntry> visitor) {
    visit(0, time, visitor);
  }

  private void visit(long index, long time, Consumer<TimerEntry> visitor) {
    if (index < size && deadlines[(int) index] <= time) {
      if (timers[(int) index].isQueued()) {
        visitor.accept(timers[(int) index]);
      }
      for (int child = 1; child <= 4; child++) {
        visit(4 * index + child, time, visitor);
      }
    }
  }

  void clear() {
    size = 0;
    dead = 0;
    deadlines = new long[SMALLEST];
    timers = new TimerEntry[SMALLEST];
  }

  boolean isMostlyDead() {
    return size > PURGE_ABOVE && dead > size - dead;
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
    dead = 0;
    for (int i = (size - 2) >> 2; i >= 0; i--) {
      siftDown(i, deadlines[i], timers[i]);
    }
  }

  TimerEntry first() {
    return timers[0];
  }

  @SuppressWarnings("NullAway") // Places beyond size are never read.
  TimerEntry removeFirst() {
    TimerEntry first = timers[0];
    TimerEntry last = timers[--size];
    timers[size] = null;
    if (size > 0) {
      siftDown(0, deadlines[size], last);
    }
    dead -= first.isQueued() ? 0 : 1;
    return first;
  }

  private void siftDown(int start, long deadline, TimerEntry timer) {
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

  private boolean precedes(int index, long deadline, TimerEntry timer) {
    long own = deadlines[index];
    return own < deadline || (own == deadline && timers[index].order() < timer.order());
  }

  private void put(int index, long deadline, TimerEntry timer) {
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
