package io.dueloop.bench.threads;

import io.dueloop.EventLoop;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The far side of each crossing. What a contender does not use stays asleep. */
final class Others {
  static final EventLoop LOOP = EventLoop.create().start();
  static final ExecutorService PLATFORM_THREADS = Executors.newCachedThreadPool();
  static final ExecutorService VIRTUAL_THREADS = Executors.newVirtualThreadPerTaskExecutor();

  private Others() {}
}
