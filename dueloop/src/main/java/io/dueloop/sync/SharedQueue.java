package io.dueloop.sync;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.loop.CurrentLoop;
import io.dueloop.internal.util.Require;
import io.dueloop.internal.wait.Awaits;
import io.dueloop.internal.wait.SharedLock;
import io.dueloop.internal.wait.SharedWaitQueue;
import io.dueloop.internal.wait.SharedWaiter;
import io.dueloop.task.CancelledError;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A bounded queue between loops and threads, first in, first out. Any thread may use it. Tasks wait
 * with {@link #put} and {@link #take}, threads that run no loop with {@link #putBlocking} and
 * {@link #takeBlocking}, and {@link #offer} and {@link #poll} never wait. Within one loop, {@link
 * AsyncQueue} is cheaper.
 *
 * <p>The tasks of a loop are woken in their order of arrival, and the loops take turns with each
 * other and with the threads. A newcomer may overtake a waiter that has been woken, but only once:
 * the next item, or the next room, that this waiter is woken for is kept for it. A loop that has
 * stopped or closed holds nobody up.
 *
 * <p>A waiting task keeps its loop from being idle, and lets a virtual clock go on.
 *
 * @param <T> the items, which are never null
 */
public final class SharedQueue<T> {
  private enum Wait {
    NEVER,
    AS_TASK,
    AS_THREAD
  }

  private final int capacity;

  /** Guards all the state, and is never held while anybody waits or is woken. */
  private final SharedLock lock;

  private final ArrayDeque<T> items = new ArrayDeque<>();

  private final SharedWaitQueue takers;
  private final SharedWaitQueue putters;
  private boolean shutDown;

  /** A queue that holds this many items at most, at least one. */
  public SharedQueue(int capacity) {
    this.capacity = Require.atLeast(1, capacity, "capacity");
    lock = new SharedLock(capacity);
    takers = new SharedWaitQueue(lock, () -> shutDown ? Integer.MAX_VALUE : items.size());
    putters =
        new SharedWaitQueue(lock, () -> shutDown ? Integer.MAX_VALUE : capacity - items.size());
  }

  /**
   * Adds an item, and suspends the calling task first while the queue is full.
   *
   * @throws CancelledError if the task is cancelled, having added nothing
   * @throws QueueShutdownException if the queue is shut down
   * @throws IllegalStateException outside a task
   */
  public void put(T item) {
    Awaits.requireTask();
    transfer(Require.given(item, "item"), Wait.AS_TASK);
  }

  /**
   * Removes the first item, and suspends the calling task first while there is none.
   *
   * @throws CancelledError if the task is cancelled, having removed nothing
   * @throws QueueShutdownException if the queue is shut down and empty
   * @throws IllegalStateException outside a task
   */
  public T take() {
    Awaits.requireTask();
    return requireNonNull(transfer(null, Wait.AS_TASK));
  }

  /**
   * Adds an item, and blocks the calling thread first while the queue is full.
   *
   * @throws InterruptedException if the thread is interrupted, having added nothing
   * @throws QueueShutdownException if the queue is shut down
   * @throws IllegalStateException on a loop, even if there is room
   */
  public void putBlocking(T item) throws InterruptedException {
    checkMayBlock("putBlocking", "Call put in a task, or offer in a callback.");
    transfer(Require.given(item, "item"), Wait.AS_THREAD);
  }

  /**
   * Removes the first item, and blocks the calling thread first while there is none.
   *
   * @throws InterruptedException if the thread is interrupted, having removed nothing
   * @throws QueueShutdownException if the queue is shut down and empty
   * @throws IllegalStateException on a loop, even if there is an item
   */
  public T takeBlocking() throws InterruptedException {
    checkMayBlock("takeBlocking", "Call take in a task, or poll in a callback.");
    return requireNonNull(transfer(null, Wait.AS_THREAD));
  }

  /**
   * Adds an item unless the queue is full, and returns whether it did.
   *
   * @throws QueueShutdownException if the queue is shut down
   */
  public boolean offer(T item) {
    return transfer(Require.given(item, "item"), Wait.NEVER) != null;
  }

  /**
   * Removes the first item, or returns null if there is none.
   *
   * @throws QueueShutdownException if the queue is shut down and empty
   */
  public @Nullable T poll() {
    return transfer(null, Wait.NEVER);
  }

  /** How many items it holds. */
  public int size() {
    lock.lock();
    try {
      return items.size();
    } finally {
      lock.unlock();
    }
  }

  /** Whether it holds no item. */
  public boolean isEmpty() {
    return size() == 0;
  }

  /** Refuses further items, waiting ones included. Those in the queue can still be taken. */
  public void shutdown() {
    SharedWaiter chosen;
    lock.lock();
    try {
      shutDown = true;
      chosen = chooseWaiters();
    } finally {
      lock.unlock();
    }
    SharedWaiter.wakeAll(chosen);
  }

  /** As {@link #shutdown}, but also removes the items, and returns them in the order of taking. */
  public List<T> shutdownNow() {
    List<T> dropped;
    lock.lock();
    try {
      dropped = new ArrayList<>(items);
      items.clear();
      shutDown = true;
    } finally {
      lock.unlock();
    }
    shutdown();
    return dropped;
  }

  private static void checkMayBlock(String method, String cure) throws InterruptedException {
    if (CurrentLoop.get() != null) {
      throw new IllegalStateException(
          method
              + " was called from "
              + CurrentLoop.describeCaller()
              + ", and would block that loop. "
              + cure);
    }
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
  }

  /**
   * Adds {@code given} or, if that is null, removes an item. Returns the item that was moved, or
   * null if it would have had to wait and may not.
   */
  private @Nullable T transfer(@Nullable T given, Wait wait) {
    SharedWaitQueue side = given == null ? takers : putters;
    SharedWaiter waiter = null;
    try {
      while (true) {
        if (wait == Wait.AS_TASK) {
          Awaits.beforeTaking();
        }
        T moved;
        boolean refused;
        SharedWaiter chosen;
        lock.lock();
        try {
          boolean wasWoken = waiter != null;
          if (waiter != null) {
            side.leave(waiter);
            waiter = null;
          }
          moved = given == null ? tryRemove() : tryAdd(given);
          refused = moved == null && shutDown;
          if (moved == null && !refused && wait != Wait.NEVER) {
            waiter = side.enter(CurrentLoop.get(), wasWoken);
          }
          chosen = chooseWaiters();
        } finally {
          lock.unlock();
        }
        SharedWaiter.wakeAll(chosen);
        if (refused) {
          throw given == null ? QueueShutdownException.onTake() : QueueShutdownException.onPut();
        }
        if (waiter == null) {
          return moved;
        }
        waiter.await();
      }
    } finally {
      if (waiter != null) {
        giveUp(side, waiter);
      }
    }
  }

  private @Nullable T tryRemove() {
    return shutDown || items.size() > takers.reserved() ? items.poll() : null;
  }

  private @Nullable T tryAdd(T item) {
    if (shutDown || capacity - items.size() <= putters.reserved()) {
      return null;
    }
    items.add(item);
    return item;
  }

  /** If the waiter had been woken, its turn passes on. */
  private void giveUp(SharedWaitQueue side, SharedWaiter waiter) {
    SharedWaiter chosen;
    lock.lock();
    try {
      side.leave(waiter);
      chosen = chooseWaiters();
    } finally {
      lock.unlock();
    }
    SharedWaiter.wakeAll(chosen);
  }

  private @Nullable SharedWaiter chooseWaiters() {
    return takers.choose(putters.choose(null));
  }
}
