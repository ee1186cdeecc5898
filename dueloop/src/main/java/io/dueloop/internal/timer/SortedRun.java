package io.dueloop.internal.timer;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.queue.ReadyQueue;
import io.dueloop.internal.util.Nanos;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Timers that are added together, sorted once, and then taken in order until none is left. One that
 * is cancelled or moved meanwhile stays, dead.
 *
 * <p>It is a radix sort on arrays of numbers. Unlike a heap, that has no branch for the processor
 * to guess, and stores no reference.
 */
final class SortedRun {
  private static final int DIGIT_BITS = 8;
  private static final int DIGITS = 1 << DIGIT_BITS;

  /** Fewer than this are sorted by insertion. */
  private static final int FEW = 32;

  /** Larger arrays are given back once the run is empty. */
  private static final int LARGEST_KEPT = 1 << 16;

  private @Nullable TimerEntry[] timers = {};

  /** Each key belongs to the timer that was added at the index that stands beside it. */
  private long[] keys = {};

  private int[] indices = {};
  private @Nullable TimerEntry[] spareTimers = {};
  private long[] spareKeys = {};
  private int[] spareIndices = {};
  private final int[] starts = new int[DIGITS];
  private int next;
  private int end;

  int size() {
    return end - next;
  }

  boolean isEmpty() {
    return next == end;
  }

  /**
   * Makes room to add this many. Each run gets new arrays for its timers, since the collector makes
   * a store into an old array cost a memory fence.
   */
  void reserve(int more) {
    int capacity = end + Math.max(more, end);
    if (end + more > keys.length) {
      indices = Arrays.copyOf(indices, capacity);
      spareKeys = new long[capacity];
      spareIndices = new int[capacity];
      keys = Arrays.copyOf(keys, capacity);
    }
    if (end == 0 || end + more > timers.length) {
      spareTimers = new TimerEntry[capacity];
      timers = Arrays.copyOf(timers, capacity);
    }
  }

  void add(TimerEntry timer, long deadline) {
    timers[end] = timer;
    keys[end] = deadline;
    indices[end] = end;
    end++;
  }

  /** By deadline, and equal deadlines by order. */
  void sort() {
    sortKeys(0, end);
    for (int from = 0, to = 1; from < end; from = to++) {
      while (to < end && keys[to] == keys[from]) {
        to++;
      }
      if (to - from > 1) {
        breakTie(from, to);
      }
    }
    @Nullable TimerEntry[] added = timers;
    for (int place = 0; place < end; place++) {
      spareTimers[place] = added[indices[place]];
    }
    Arrays.fill(added, 0, end, null);
    timers = spareTimers;
    spareTimers = added;
  }

  private void breakTie(int from, int to) {
    long deadline = keys[from];
    for (int i = from; i < to; i++) {
      keys[i] = timerAt(indices[i]).order();
    }
    sortKeys(from, to);
    Arrays.fill(keys, from, to, deadline);
  }

  private void sortKeys(int from, int to) {
    if (to - from < FEW) {
      sortByInsertion(from, to);
      return;
    }
    if (isSorted(from, to)) {
      return;
    }
    long differing = 0;
    for (int i = from; i < to; i++) {
      differing |= keys[i] ^ keys[from];
    }
    for (int shift = 0; shift < Long.SIZE && differing >>> shift != 0; shift += DIGIT_BITS) {
      sortByDigit(from, to, shift);
    }
  }

  private boolean isSorted(int from, int to) {
    int i = from + 1;
    while (i < to && keys[i - 1] <= keys[i]) {
      i++;
    }
    return i == to;
  }

  private void sortByInsertion(int from, int to) {
    for (int i = from + 1; i < to; i++) {
      long key = keys[i];
      int index = indices[i];
      int hole = i;
      for (; hole > from && keys[hole - 1] > key; hole--) {
        keys[hole] = keys[hole - 1];
        indices[hole] = indices[hole - 1];
      }
      keys[hole] = key;
      indices[hole] = index;
    }
  }

  /** A counting sort, which keeps the order of equal digits. No key is negative. */
  private void sortByDigit(int from, int to, int shift) {
    Arrays.fill(starts, 0);
    for (int i = from; i < to; i++) {
      starts[(int) (keys[i] >>> shift) & (DIGITS - 1)]++;
    }
    for (int digit = 0, start = from; digit < DIGITS; digit++) {
      int count = starts[digit];
      starts[digit] = start;
      start += count;
    }
    for (int i = from; i < to; i++) {
      int place = starts[(int) (keys[i] >>> shift) & (DIGITS - 1)]++;
      spareKeys[place] = keys[i];
      spareIndices[place] = indices[i];
    }
    System.arraycopy(spareKeys, from, keys, from, to - from);
    System.arraycopy(spareIndices, from, indices, from, to - from);
  }

  private TimerEntry timerAt(int place) {
    return requireNonNull(timers[place]);
  }

  /** Of the first entry, dead or alive. */
  long firstDeadline() {
    return isEmpty() ? Nanos.NEVER : keys[next];
  }

  TimerEntry first() {
    return timerAt(next);
  }

  TimerEntry removeFirst() {
    TimerEntry first = first();
    timers[next] = null;
    skipTo(next + 1);
    return first;
  }

  /**
   * Marks the first live timers as due, up to a dead one or to {@code time}, and appends them to
   * the ready queue. With no store of a reference among them, their cache misses overlap.
   *
   * @return the sum of their deadlines, which may wrap
   */
  long moveDue(long time, ReadyQueue ready) {
    int to = next;
    while (to < end && keys[to] <= time && timerAt(to).prefetchIfQueued()) {
      to++;
    }
    ready.addAll(timers, next, to);
    long sum = 0;
    for (int place = next; place < to; place++) {
      timerAt(place).markDue();
      timers[place] = null;
      sum += keys[place];
    }
    skipTo(to);
    return sum;
  }

  private void skipTo(int place) {
    next = place;
    if (next == end) {
      next = 0;
      end = 0;
    }
  }

  void dropCancelled() {
    while (!isEmpty() && !first().isQueued()) {
      removeFirst();
    }
    if (isEmpty() && keys.length > LARGEST_KEPT) {
      clear();
    }
  }

  void forEachDue(long time, Consumer<TimerEntry> visitor) {
    for (int place = next; place < end && keys[place] <= time; place++) {
      if (timerAt(place).isQueued()) {
        visitor.accept(timerAt(place));
      }
    }
  }

  void clear() {
    timers = spareTimers = new TimerEntry[0];
    keys = spareKeys = new long[0];
    indices = spareIndices = new int[0];
    next = 0;
    end = 0;
  }
}
