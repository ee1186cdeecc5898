package io.dueloop.sync;

import io.dueloop.internal.util.Require;
import io.dueloop.internal.wait.Awaits;
import io.dueloop.internal.wait.WaitQueue;
import io.dueloop.task.CancelledError;
import io.dueloop.task.Promise;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A queue between tasks: first in, first out, unless {@link #priority} or {@link #lifo} made it.
 * {@link Select} waits for several at once. Callbacks use {@link #offer} and {@link #poll}; other
 * threads and loops need a {@link SharedQueue}.
 *
 * <p>Any thread may make one, which does not suspend. It belongs to the first loop that uses it,
 * and only that loop's owner may use it. A suspending method throws {@link CancelledError} if its
 * task is cancelled.
 *
 * @param <T> the items, which are never null
 */
public final class AsyncQueue<T> {
  private final QueueItems<T> items;
  private final int capacity;

  private final LoopBinding binding = new LoopBinding();
  private final WaitQueue takers = new WaitQueue();

  private final WaitQueue putters = new WaitQueue();
  private final WaitQueue joiners = new WaitQueue();
  private long unfinished;
  private boolean shutDown;

  /** A queue with no limit. */
  public AsyncQueue() {
    this(Integer.MAX_VALUE);
  }

  /** A queue that holds this many items at most, at least one. */
  public AsyncQueue(int capacity) {
    this(QueueItems.fifo(), capacity);
  }

  private AsyncQueue(QueueItems<T> items, int capacity) {
    this.items = items;
    this.capacity = Require.atLeast(1, capacity, "capacity");
  }

  /**
   * A queue with no limit that gives its least item first, and equal ones first in, first out.
   * Adding and taking cost logarithmic time.
   *
   * <p>Only adding an item calls the comparator. What it throws goes to the caller, and leaves the
   * queue as it was. It must neither use the queue nor suspend.
   */
  public static <T> AsyncQueue<T> priority(Comparator<? super T> order) {
    return priority(order, Integer.MAX_VALUE);
  }

  /**
   * As {@link #priority(Comparator)}, holding this many items at most, at least one. Tasks that
   * wait for room get it in their order of arrival, whatever their items.
   */
  public static <T> AsyncQueue<T> priority(Comparator<? super T> order, int capacity) {
    return new AsyncQueue<>(QueueItems.priority(Require.given(order, "order")), capacity);
  }

  /** A queue with no limit that gives its newest item first. */
  public static <T> AsyncQueue<T> lifo() {
    return lifo(Integer.MAX_VALUE);
  }

  /** As {@link #lifo()}, holding this many items at most, at least one. */
  public static <T> AsyncQueue<T> lifo(int capacity) {
    return new AsyncQueue<>(QueueItems.lifo(), capacity);
  }

  /**
   * Adds an item, and suspends first while the queue is full. If cancelled, it has added nothing.
   *
   * @throws QueueShutdownException if the queue is shut down
   */
  public void put(T item) {
    binding.checkTask("put");
    WaitQueue.Entry entry = null;
    try {
      while (!offer(item)) {
        entry = putters.enqueue();
        entry.await();
      }
    } catch (Throwable cancelledOrRefused) {
      if (entry != null && entry.wasWoken()) {
        wakeNextPutter();
      }
      throw cancelledOrRefused;
    }
  }

  /**
   * Removes the first item, and suspends first while there is none. If cancelled, it has removed
   * nothing.
   *
   * @throws QueueShutdownException if the queue is shut down and empty
   */
  public T take() {
    binding.checkTask("take");
    Awaits.beforeTaking();
    T item;
    while ((item = poll()) == null) {
      WaitQueue.Entry entry = takers.enqueue();
      try {
        entry.await();
        Awaits.beforeTaking();
      } catch (Throwable cancelledOrRefused) {
        if (entry.wasWoken()) {
          wakeNextTaker();
        }
        throw cancelledOrRefused;
      }
    }
    return item;
  }

  /**
   * Adds an item unless the queue is full, and returns whether it did.
   *
   * @throws QueueShutdownException if the queue is shut down
   */
  public boolean offer(T item) {
    binding.check("offer");
    Require.given(item, "item");
    if (shutDown) {
      throw QueueShutdownException.onPut();
    }
    if (items.size() == capacity) {
      return false;
    }
    items.add(item);
    unfinished++;
    takers.wakeOne();
    return true;
  }

  /**
   * Removes the first item, or returns null if there is none.
   *
   * @throws QueueShutdownException if the queue is shut down and empty
   */
  public @Nullable T poll() {
    binding.check("poll");
    T item = items.poll();
    if (item != null) {
      putters.wakeOne();
    } else if (shutDown) {
      throw QueueShutdownException.onTake();
    }
    return item;
  }

  /** How many items it holds. */
  public int size() {
    binding.checkQuery("size");
    return items.size();
  }

  /** Whether it holds no item. */
  public boolean isEmpty() {
    binding.checkQuery("isEmpty");
    return items.size() == 0;
  }

  /**
   * Says that one item that was taken has been dealt with, for {@link #join}.
   *
   * @throws IllegalStateException if called more often than items were added
   */
  public void taskDone() {
    binding.check("taskDone");
    if (unfinished == 0) {
      throw new IllegalStateException(
          "taskDone was called more often than items were added. Call it once for each item.");
    }
    finish(1);
  }

  private void finish(long count) {
    unfinished = Math.max(0, unfinished - count);
    if (unfinished == 0) {
      joiners.wakeAll();
    }
  }

  /** Suspends until {@link #taskDone} has been called for every item that was added. */
  public void join() {
    binding.checkTask("join");
    if (unfinished > 0) {
      joiners.enqueue().await();
    }
  }

  /** Refuses further items, waiting ones included. Those in the queue can still be taken. */
  public void shutdown() {
    binding.check("shutdown");
    shutDown = true;
    takers.wakeAll();
    putters.wakeAll();
  }

  /**
   * As {@link #shutdown}, but also removes the items, counts them as done and returns them in the
   * order of taking.
   */
  public List<T> shutdownNow() {
    binding.check("shutdownNow");
    List<T> dropped = items.drain();
    finish(dropped.size());
    shutdown();
    return dropped;
  }

  void checkTask(String method) {
    binding.checkTask(method);
  }

  WaitQueue.Entry enqueueTaker(Promise<Boolean> signal) {
    return takers.enqueue(signal);
  }

  WaitQueue.Entry enqueuePutter(Promise<Boolean> signal) {
    return putters.enqueue(signal);
  }

  /** For a taker that was woken and took nothing: passes its turn on, if an item is still there. */
  void wakeNextTaker() {
    if (!isEmpty()) {
      takers.wakeOne();
    }
  }

  /** For a putter that was woken and put nothing: passes its turn on, if there is still room. */
  void wakeNextPutter() {
    if (items.size() < capacity) {
      putters.wakeOne();
    }
  }
}
