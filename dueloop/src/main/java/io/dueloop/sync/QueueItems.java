package io.dueloop.sync;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Queue;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The items of an {@link AsyncQueue}, in the order in which they will be taken. */
interface QueueItems<T> {
  static <T> QueueItems<T> fifo() {
    return new ByArrival<>(new ArrayDeque<>());
  }

  static <T> QueueItems<T> lifo() {
    return new ByArrival<>(Collections.asLifoQueue(new ArrayDeque<>()));
  }

  static <T> QueueItems<T> priority(Comparator<? super T> order) {
    return new ByPriority<>(order);
  }

  /** If this throws, it has changed nothing. */
  void add(T item);

  /** Removes the next item, or returns null if there is none. It runs no user's code. */
  @Nullable T poll();

  /** Removes all the items, and returns them in order. */
  List<T> drain();

  int size();

  /** Oldest or newest first, as the given queue has them. */
  final class ByArrival<T> implements QueueItems<T> {
    private final Queue<T> items;

    private ByArrival(Queue<T> items) {
      this.items = items;
    }

    @Override
    public void add(T item) {
      items.add(item);
    }

    @Override
    public @Nullable T poll() {
      return items.poll();
    }

    @Override
    public List<T> drain() {
      List<T> all = List.copyOf(items);
      items.clear();
      return all;
    }

    @Override
    public int size() {
      return items.size();
    }
  }

  /**
   * Least first, and ties by arrival. This is a tree because a binary heap compares while it moves
   * items, and so loses one if the comparator throws. A tree has found the place before it changes
   * anything, and gives up its first item without comparing.
   */
  final class ByPriority<T> implements QueueItems<T> {
    private record Numbered<T>(T item, long arrival) {}

    private final NavigableSet<Numbered<T>> items;
    private long arrivals;
    private boolean comparing;

    private ByPriority(Comparator<? super T> order) {
      items =
          new TreeSet<>(
              Comparator.<Numbered<T>, T>comparing(Numbered::item, order)
                  .thenComparingLong(Numbered::arrival));
    }

    @Override
    public void add(T item) {
      checkNotComparing();
      comparing = true;
      try {
        items.add(new Numbered<>(item, arrivals++));
      } finally {
        comparing = false;
      }
    }

    @Override
    public @Nullable T poll() {
      checkNotComparing();
      Numbered<T> least = items.pollFirst();
      return least == null ? null : least.item();
    }

    @Override
    public List<T> drain() {
      checkNotComparing();
      List<T> all = items.stream().map(Numbered::item).toList();
      items.clear();
      return all;
    }

    @Override
    public int size() {
      return items.size();
    }

    private void checkNotComparing() {
      if (comparing) {
        throw new IllegalStateException(
            "The queue was used while its comparator ran. A comparator must neither use the queue"
                + " nor suspend.");
      }
    }
  }
}
