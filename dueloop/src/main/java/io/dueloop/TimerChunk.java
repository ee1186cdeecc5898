package io.dueloop;

import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Up to 256 timers whose deadlines lie in one window of time, in no order. A timer knows its slot,
 * so adding and removing take constant time, and a removed timer is not held.
 */
final class TimerChunk extends TimerHome implements Comparable<TimerChunk> {
  static final int CAPACITY = 256;

  /** Its deadlines, shifted right by its level. */
  final long window;

  /** When its timers are to be sorted more finely. No deadline in it is earlier. */
  final long sortAt;

  private final long serial;
  private final @Nullable Timer[] slots = new Timer[CAPACITY];
  private int used;
  private int live;

  TimerChunk(Engine engine, long window, long sortAt, long serial) {
    super(engine);
    this.window = window;
    this.sortAt = sortAt;
    this.serial = serial;
  }

  boolean hasRoom() {
    return used < CAPACITY;
  }

  void add(Timer timer) {
    timer.keptIn(this, used);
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

  void forEach(Consumer<Timer> visitor) {
    for (int slot = 0; slot < used; slot++) {
      Timer timer = slots[slot];
      if (timer != null) {
        visitor.accept(timer);
      }
    }
  }

  /** Closes it, and hands over its timers. */
  void drain(Consumer<Timer> taker) {
    used = CAPACITY;
    if (live > 0) {
      forEach(taker);
    }
    Arrays.fill(slots, null);
  }

  @Override
  public int compareTo(TimerChunk other) {
    return sortAt != other.sortAt
        ? Long.compare(sortAt, other.sortAt)
        : Long.compare(serial, other.serial);
  }
}
