package io.dueloop.netty;

import io.netty.util.concurrent.EventExecutor;
import io.netty.util.internal.ThreadExecutorMap;
import org.jspecify.annotations.Nullable;

/**
 * The thread that polls and runs callbacks, as opposed to those of tasks. The loop does not tell
 * which that is, so the poller notes it in each iteration.
 *
 * <p>Netty's allocators keep caches for a thread that is mapped to an executor. This maps the
 * loop's thread, and never a task's, whose caches would serve that one task and then be garbage.
 */
final class LoopThread {
  private final EventExecutor adapter;
  private volatile @Nullable Thread thread;

  LoopThread(EventExecutor adapter) {
    this.adapter = adapter;
  }

  /** On the loop's thread. */
  void note() {
    if (thread != Thread.currentThread()) {
      thread = Thread.currentThread();
    }
    // The thread may have run another loop since, or lost its locals. One of Netty's keeps its own.
    EventExecutor mapped = ThreadExecutorMap.currentExecutor();
    if (mapped == null || (mapped != adapter && mapped instanceof NettyEventLoop)) {
      ThreadExecutorMap.setCurrentExecutor(adapter);
    }
  }

  boolean isKnown() {
    Thread known = thread;
    return known != null && known.isAlive();
  }

  boolean is(Thread candidate) {
    return candidate == thread;
  }

  /** On the thread that closes the loop. */
  void forget() {
    thread = null;
    if (ThreadExecutorMap.currentExecutor() == adapter) {
      ThreadExecutorMap.setCurrentExecutor(null);
    }
  }
}
