package io.dueloop.internal.queue;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * The callbacks that are ready, first in first out, in a ring. An entry stays at the head while it
 * runs, which lets another thread see what the loop is doing at no cost to the loop.
 *
 * <p>Only the loop's owner may change it. Positions count every entry ever added, and may wrap.
 */
public final class ReadyQueue {
  private static final int SMALLEST = 256;

  /** A ring larger than this is given back once it is idle, so that a burst costs no memory. */
  private static final int LARGEST_KEPT = 1 << 16;

  /** Not {@code Runnable[]}, which would check the type of each entry against the interface. */
  private @Nullable Object[] ring = new Object[SMALLEST];

  private int head;
  private int tail;

  public void add(Runnable entry) {
    if (size() == ring.length) {
      resize(ring.length * 2);
    }
    ring[tail++ & (ring.length - 1)] = entry;
  }

  /** Each entry in that range must be a {@link Runnable}. */
  public void addAll(@Nullable Object[] entries, int from, int to) {
    int count = to - from;
    makeRoom(count);
    int start = tail & (ring.length - 1);
    tail += count;
    int beforeWrap = Math.min(count, ring.length - start);
    System.arraycopy(entries, from, ring, start, beforeWrap);
    System.arraycopy(entries, from + beforeWrap, ring, 0, count - beforeWrap);
  }

  /**
   * Grows now, if need be, so that entries which are taken from elsewhere cannot fail to be added.
   */
  public void makeRoom(int count) {
    int needed = size() + count;
    if (needed > ring.length) {
      resize(Integer.highestOneBit(needed - 1) * 2);
    }
  }

  public void set(int position, Runnable entry) {
    ring[position & (ring.length - 1)] = entry;
  }

  public Runnable get(int position) {
    return (Runnable) requireNonNull(ring[position & (ring.length - 1)]);
  }

  public Runnable first() {
    return get(head);
  }

  /** For the watchdog, which gets a recent answer. */
  public @Nullable Runnable peek() {
    @Nullable Object[] seen = ring;
    return (Runnable) seen[head & (seen.length - 1)];
  }

  public void removeFirst() {
    ring[head++ & (ring.length - 1)] = null;
  }

  public int head() {
    return head;
  }

  public int tail() {
    return tail;
  }

  public int size() {
    return tail - head;
  }

  public boolean isEmpty() {
    return head == tail;
  }

  public void trimIfEmpty() {
    if (isEmpty() && ring.length > LARGEST_KEPT) {
      resize(LARGEST_KEPT);
    }
  }

  private void resize(int capacity) {
    @Nullable Object[] resized = new Object[capacity];
    for (int position = head; position != tail; position++) {
      resized[position & (capacity - 1)] = ring[position & (ring.length - 1)];
    }
    ring = resized;
  }
}
