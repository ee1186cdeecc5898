package io.dueloop.netty;

import org.jspecify.annotations.Nullable;

/**
 * Refuses an await inside a pipeline or a listener that a task has called into. Other events would
 * enter the channel while Netty is half-way through this one.
 *
 * <p>Netty asks whether it is in its event loop before it calls either. So only a task that has
 * been asked since its last await needs a look at its stack.
 */
final class PipelineGuard {
  private @Nullable Thread suspect;

  void mayEnter(Thread thread) {
    suspect = thread;
  }

  void refuseInside() {
    if (suspect != Thread.currentThread()) {
      return;
    }
    if (StackWalker.getInstance()
        .walk(frames -> frames.anyMatch(frame -> frame.getClassName().startsWith("io.netty.")))) {
      throw new IllegalStateException(
          "A task cannot await inside a Netty handler or listener. Start a new task there with Async.spawn.");
    }
    suspect = null;
  }
}
