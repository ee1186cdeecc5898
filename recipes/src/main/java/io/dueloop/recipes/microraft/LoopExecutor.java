package io.dueloop.recipes.microraft;

import io.dueloop.EventLoop;
import io.microraft.executor.RaftNodeExecutor;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Runs a node's work and its timers on a loop, in place of MicroRaft's own thread. */
record LoopExecutor(EventLoop loop) implements RaftNodeExecutor {
  @Override
  public void execute(Runnable task) {
    loop.execute(task);
  }

  @Override
  public void submit(Runnable task) {
    loop.execute(task);
  }

  @Override
  public void schedule(Runnable task, long delay, TimeUnit unit) {
    loop.callLater(Duration.ofNanos(unit.toNanos(delay)), task);
  }
}
