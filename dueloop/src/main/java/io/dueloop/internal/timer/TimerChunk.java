package io.dueloop.internal.timer;

import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Up to 256 timers that were set for one window of time, in no order. A timer knows its slot, so
 * adding and removing take constant time, and a removed timer is not held. One that is postponed
 * stays, even beyond the window, and one that reuses a slot may be for any time from {@link
 * #sortAt} on.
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

  /** Its place in a {@link ChunkHeap}. */
  int heapIndex;

  private @Nullable TimerEntry[] slots;
  private int used;
  private int live;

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

  void add(TimerEntry timer) {
    if (used == slots.length) {
      slots = Arrays.copyOf(slots, CAPACITY);
    }
    put(used, timer);
    used++;
    live++;
  }

  /** Fills a slot, in place of any timer that is there. */
  void put(int slot, TimerEntry timer) {
    timer.setLocation(number * CAPACITY + slot);
    slots[slot] = timer;
  }

  @Nullable TimerEntry timerAt(int slot) {
    return slots[slot];
  }

  void remove(int slot) {
    slots[slot] = null;
    live--;
  }

  /** A chunk that is still filling is left alone, unless it is empty. */
  boolean isWasteful() {
    return live == 0 || (live <= CAPACITY / 8 && !hasRoom());
  }

  void forEachDue(long time, Consumer<TimerEntry> visitor) {
    for (int slot = 0; slot < slots.length; slot++) {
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
}
