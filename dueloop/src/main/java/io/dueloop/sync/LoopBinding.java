package io.dueloop.sync;

import io.dueloop.EventLoop;
import io.dueloop.internal.loop.CurrentLoop;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.wait.Awaits;
import org.jspecify.annotations.Nullable;

/**
 * The loop that a lock or a queue belongs to: the first whose task or callback changes it or waits
 * for it. Once that loop has closed, the next one takes over.
 */
final class LoopBinding {
  private volatile @Nullable EventLoop loop;

  /** Checks the caller of a suspending method, and binds to its loop. */
  void checkTask(String method) {
    Awaits.requireTask();
    check(method);
  }

  /** Checks the caller of a method that never suspends, and binds to its loop if it has one. */
  void check(String method) {
    EventLoop bound = loop;
    if (bound != null && bound.inLoop()) {
      return;
    }
    if (CurrentLoop.get() != null) {
      bind(method);
    } else if (bound != null) {
      Engine.of(bound).check(method);
    }
  }

  /**
   * Checks the caller of a method that only reads a field. A thread that is on no loop, such as a
   * gauge's, gets a recent answer.
   */
  void checkQuery(String method) {
    EventLoop bound = loop;
    if (bound != null && !bound.inLoop() && CurrentLoop.get() != null) {
      refuseUnlessClosed(bound, method);
    }
  }

  private synchronized void bind(String method) {
    EventLoop bound = loop;
    if (bound != null) {
      refuseUnlessClosed(bound, method);
    }
    loop = EventLoop.current();
  }

  private static void refuseUnlessClosed(EventLoop bound, String method) {
    if (!bound.isClosed()) {
      throw new IllegalStateException(
          method
              + " was called on "
              + EventLoop.current()
              + ", but this object belongs to "
              + bound
              + ", which used it first. Give each loop its own, or go through that loop with"
              + " loop.execute(...) or Async.submit(loop, ...). To pass items between loops, use a SharedQueue.");
    }
  }
}
