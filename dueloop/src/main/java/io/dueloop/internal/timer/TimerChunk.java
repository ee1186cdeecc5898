package io.dueloop.internal.timer;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.util.Nanos;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Up to 256 timers that were set for one window of time, in no order. A timer knows its slot, so
 * adding and removing take constant time, and a removed timer is not held. One that is postponed
 * stays, even beyond the window, and one that reuses a slot may be for any time from {@link
 * #sortAt} on.
 *
 * <p>It keeps bounds on its deadlines, and their sum, so that it can be found due, and its lateness
 * counted, with no look at any timer.
 */
final class TimerChunk {
  static final int CAPACITY = 256;

  /** The deadlines that it accepts, shifted right by its level. */
  final long window;

  /** Its index in the {@link ChunkTable}. */
  final int number;

  /** Whether its window is of the narrowest kind. */
  final boolean finest;

  /** When its timers are to be sorted more finely. No deadline in it is earlier. */
  long sortAt;

  /** No timer in it runs before one with this deadline and order would. */
  long firstDeadline = Nanos.NEVER;

  long firstOrder;

  /** Its place in a {@link ChunkHeap}. */
  int heapIndex;

  /** No deadline in it is later. */
  private long lastDeadline;

  /** It may wrap. */
  private long sumOfDeadlines;

  private @Nullable TimerEntry[] slots;
  private int used;
  private int live;
  private boolean sorted;

  /** It starts small, for a few timers that are cancelled at once, unless {@code crowded}. */
  TimerChunk(int number, long window, boolean finest, boolean crowded) {
    slots = new TimerEntry[crowded ? CAPACITY : 8];
    this.window = window;
    this.number = number;
    this.finest = finest;
  }

  int size() {
    return live;
  }

  boolean hasRoom() {
    return used < CAPACITY;
  }

  boolean wasCrowded() {
    return Math.min(used, slots.length) == CAPACITY;
  }

  void add(TimerEntry timer, long deadline) {
    if (used == slots.length) {
      slots = Arrays.copyOf(slots, CAPACITY);
    }
    put(used, timer, deadline);
    used++;
    live++;
  }

  void replace(int slot, long oldDeadline, TimerEntry timer, long deadline) {
    put(slot, timer, deadline);
    sumOfDeadlines -= oldDeadline;
  }

  private void put(int slot, TimerEntry timer, long deadline) {
    if (deadline < firstDeadline || (deadline == firstDeadline && timer.order() < firstOrder)) {
      firstOrder = timer.order();
      firstDeadline = deadline;
    }
    lastDeadline = Math.max(lastDeadline, deadline);
    timer.setLocation(number * CAPACITY + slot);
    slots[slot] = timer;
    sumOfDeadlines += deadline;
  }

  void postpone(TimerEntry timer, long deadline, long order) {
    long by = deadline - timer.deadline();
    lastDeadline = Math.max(lastDeadline, deadline);
    timer.setDeadline(deadline, order);
    sumOfDeadlines += by;
  }

  void remove(int slot, long deadline) {
    slots[slot] = null;
    sumOfDeadlines -= deadline;
    live--;
  }

  /** A chunk that is still filling is left alone, unless it is empty. */
  boolean isWasteful() {
    return live == 0 || (live <= CAPACITY / 8 && !hasRoom());
  }

  boolean isWhollyDue(long time) {
    return lastDeadline <= time;
  }

  /** The sum of how late its timers are. */
  long latenessAt(long now) {
    return live * now - sumOfDeadlines;
  }

  void forEachDue(long time, Consumer<TimerEntry> visitor) {
    for (int slot = 0; slot < used; slot++) {
      TimerEntry timer = slots[slot];
      if (timer != null && timer.deadline() <= time) {
        visitor.accept(timer);
      }
    }
  }

  /** It takes no more timers. */
  void close() {
    used = CAPACITY;
  }

  /**
   * Notes each slot's deadline, in a loop so tight that the cache misses overlap.
   *
   * @return the slot after the last timer
   */
  int readDeadlines(long[] deadlines) {
    int slot = 0;
    for (int left = live; left > 0; slot++) {
      TimerEntry timer = slots[slot];
      if (timer != null) {
        deadlines[slot] = timer.deadline();
        left--;
      }
    }
    return slot;
  }

  /** Empties a slot of a closed chunk. */
  @Nullable TimerEntry take(int slot) {
    TimerEntry timer = slots[slot];
    slots[slot] = null;
    return timer;
  }

  // The rest is for a chunk in a burst.

  boolean isSorted() {
    return sorted;
  }

  /** Puts its timers in order, the first in the last slot. {@code sorter} has room for them. */
  void sort(SortedRun sorter) {
    for (int slot = 0; sorter.size() < live; slot++) {
      TimerEntry timer = take(slot);
      if (timer != null) {
        sorter.add(timer, timer.deadline());
      }
    }
    sorter.sort();
    for (int slot = live - 1; slot >= 0; slot--) {
      slots[slot] = sorter.removeFirst();
    }
    sorted = true;
    noteFirst();
  }

  TimerEntry first() {
    return requireNonNull(slots[live - 1]);
  }

  void removeFirst() {
    slots[--live] = null;
    if (live > 0) {
      noteFirst();
    }
  }

  private void noteFirst() {
    sortAt = first().deadline();
    firstOrder = first().order();
  }
}
