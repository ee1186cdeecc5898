package io.dueloop.sim.internal.events;

import java.util.Arrays;

/**
 * The clock of one run, and its future events: by time, and then in the order in which they were
 * scheduled. It is a binary heap in which each event knows its place, so that moving one is cheap.
 */
public final class EventQueue {
  private static final long LAST = 1L << 62;

  private Event[] heap = new Event[16];
  private int size;
  private long now;
  private long nextOrder;

  /** Nanoseconds since the run began. */
  public long now() {
    return now;
  }

  public boolean isEmpty() {
    return size == 0;
  }

  /** For a queue that is not empty. */
  public long nextTime() {
    return heap[0].time;
  }

  /** Moves the clock to the first event, and fires it. */
  public void fireNext() {
    Event first = heap[0];
    cancel(first);
    now = first.time;
    first.fire();
  }

  public void at(long time, Runnable action) {
    schedule(eventFor(action), time);
  }

  /**
   * As {@link #at}, but behind all ordinary events of that time, however late those are scheduled,
   * and behind those of a lower rank.
   */
  public void lastAt(long time, int rank, Runnable action) {
    place(eventFor(action), time, LAST + ((long) rank << 40) + nextOrder++);
  }

  private static Event eventFor(Runnable action) {
    return new Event() {
      @Override
      protected void fire() {
        action.run();
      }
    };
  }

  /** Queues the event, or moves it. A time in the past means now. */
  public void schedule(Event event, long time) {
    place(event, time, nextOrder++);
  }

  private void place(Event event, long time, long order) {
    event.time = Math.max(time, now);
    event.order = order;
    if (event.index < 0 && size == heap.length) {
      heap = Arrays.copyOf(heap, 2 * size);
    }
    settle(event, event.index < 0 ? size++ : event.index);
  }

  @SuppressWarnings("NullAway") // Places beyond size are never read.
  public void cancel(Event event) {
    int hole = event.index;
    if (hole >= 0) {
      event.index = -1;
      Event last = heap[--size];
      heap[size] = null;
      if (last != event) {
        settle(last, hole);
      }
    }
  }

  /** Moves the hole up or down to where the event belongs, and puts it there. */
  private void settle(Event event, int start) {
    int hole = start;
    while (hole > 0 && precedes(event, heap[(hole - 1) / 2])) {
      put(heap[(hole - 1) / 2], hole);
      hole = (hole - 1) / 2;
    }
    for (int child = 2 * hole + 1; child < size; child = 2 * hole + 1) {
      if (child + 1 < size && precedes(heap[child + 1], heap[child])) {
        child++;
      }
      if (!precedes(heap[child], event)) {
        break;
      }
      put(heap[child], hole);
      hole = child;
    }
    put(event, hole);
  }

  private void put(Event event, int index) {
    heap[index] = event;
    event.index = index;
  }

  private static boolean precedes(Event a, Event b) {
    return a.time < b.time || (a.time == b.time && a.order < b.order);
  }
}
