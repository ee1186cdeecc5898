package io.dueloop.sync;

import io.dueloop.internal.util.Require;
import io.dueloop.internal.wait.WaitQueue;
import io.dueloop.task.CancelledError;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A first-in, first-out queue between tasks. Callbacks use {@link #offer} and {@link #poll}; other
 * threads go through {@code loop.execute}.
 *
 * <p>It belongs to the loop of the first task that calls a suspending method, and only that loop's
 * owner may use it. Such a method throws {@link CancelledError} if its task is cancelled.
 *
 * @param <T> the items, which are never null
 */
public final class AsyncQueue<T> {
  private final Deque<T> items = new ArrayDeque<>();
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
    this.capacity = Require.atLeast(1, capacity, "capacity");
  }

  /**
   * Adds an item, and suspends first while the queue is full. If cancelled, it has added nothing.
   *
   * @throws QueueShutdownException if the queue is shut down
   */
  public void put(T item) {
    binding.checkTask("put");
    while (!offer(item)) {
      WaitQueue.Entry entry = putters.enqueue();
      try {
        entry.await();
      } catch (CancelledError cancelled) {
        if (entry.wasWoken() && items.size() < capacity) {
          putters.wakeOne();
        }
        throw cancelled;
      }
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
    T item;
    while ((item = poll()) == null) {
      WaitQueue.Entry entry = takers.enqueue();
      try {
        entry.await();
      } catch (CancelledError cancelled) {
        if (entry.wasWoken() && !items.isEmpty()) {
          takers.wakeOne();
        }
        throw cancelled;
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
      throw new QueueShutdownException("The queue is shut down, and takes no more items.");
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
      throw new QueueShutdownException("The queue is shut down, and has no items left.");
    }
    return item;
  }

  /** How many items it holds. */
  public int size() {
    return items.size();
  }

  /** Whether it holds no item. */
  public boolean isEmpty() {
    return items.isEmpty();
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

  /** As {@link #shutdown}, but also removes the items, counts them as done and returns them. */
  public List<T> shutdownNow() {
    binding.check("shutdownNow");
    List<T> dropped = List.copyOf(items);
    items.clear();
    finish(dropped.size());
    shutdown();
    return dropped;
  }
}
