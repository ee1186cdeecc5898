package io.dueloop.internal.timer;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Up to 256 timers whose deadlines lie in one window of time, in no order. A timer knows its slot,
 * so adding and removing take constant time, and a removed timer is not held.
 */
final class TimerChunk implements Comparable<TimerChunk> {
  static final int CAPACITY = 256;

  /** Its deadlines, shifted right by its level. */
  final long window;

  /** When its timers are to be sorted more finely. No deadline in it is earlier. */
  final long sortAt;

  /** Its index in the {@link ChunkTable}. */
  final int number;

  private @Nullable TimerEntry[] slots;

  private int used;
  private int live;

  /** It starts small, for a few timers that are cancelled at once, unless {@code crowded}. */
  TimerChunk(int number, long window, long sortAt, boolean crowded) {
    slots = new TimerEntry[crowded ? CAPACITY : 8];
    this.window = window;
    this.sortAt = sortAt;
    this.number = number;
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
    timer.setLocation(number * CAPACITY + used);
    slots[used++] = timer;
    live++;
  }

  void remove(int slot) {
    slots[slot] = null;
    live--;
  }

  /** A chunk that is still filling is left alone, unless it is empty. */
  boolean isWasteful() {
    return live == 0 || (live <= CAPACITY / 8 && !hasRoom());
  }

  void forEach(Consumer<TimerEntry> visitor) {
    for (int slot = 0; slot < used; slot++) {
      TimerEntry timer = slots[slot];
      if (timer != null) {
        visitor.accept(timer);
      }
    }
  }

  /**
   * Closes it, and hands over its timers. Their deadlines are read into {@code scratch} first, in a
   * loop so tight that the cache misses overlap.
   */
  void drain(long[] scratch, ObjLongConsumer<TimerEntry> taker) {
    int count = 0;
    for (int slot = 0; count < live; slot++) {
      TimerEntry timer = slots[slot];
      if (timer != null) {
        slots[count] = timer;
        scratch[count++] = timer.deadline();
      }
    }
    used = CAPACITY;
    for (int i = 0; i < count; i++) {
      taker.accept(requireNonNull(slots[i]), scratch[i]);
    }
    Arrays.fill(slots, null);
  }

  @Override
  public int compareTo(TimerChunk other) {
    return sortAt != other.sortAt
        ? Long.compare(sortAt, other.sortAt)
        : Integer.compare(number, other.number);
  }
}
