package io.dueloop.sync;

import io.dueloop.internal.wait.WaitQueue;

/**
 * A flag for which tasks can wait.
 *
 * <p>It belongs to the first loop that uses it, and only that loop's owner may use it. A suspending
 * method throws {@link io.dueloop.task.CancelledError} if its task is cancelled.
 */
public final class AsyncEvent {
  private final LoopBinding binding = new LoopBinding();
  private final WaitQueue waiters = new WaitQueue();
  private boolean set;

  /** An event that is not set. */
  public AsyncEvent() {}

  /** Suspends until the event is set, unless it is. It returns even if it was cleared since. */
  public void await() {
    binding.checkTask("await");
    if (!set) {
      waiters.enqueue().await();
    }
  }

  /** Sets the flag, and wakes every waiter. It does not suspend. */
  public void set() {
    binding.check("set");
    set = true;
    waiters.wakeAll();
  }

  /** Clears the flag, so that tasks wait again. */
  public void clear() {
    binding.check("clear");
    set = false;
  }

  /** Whether the flag is set. */
  public boolean isSet() {
    binding.checkQuery("isSet");
    return set;
  }
}
