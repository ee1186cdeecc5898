package io.dueloop.internal;

import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/** Daemon platform threads for work that must not run on a loop. They end after a minute idle. */
public final class Workers {
  private static final AtomicLong STARTED = new AtomicLong();

  /** Starts a thread whenever none is free, so that no job waits behind another. */
  public static final Executor POOL = Executors.newCachedThreadPool(Workers::newThread);

  private Workers() {}

  private static Thread newThread(Runnable body) {
    Thread thread = new Thread(null, body, "dueloop-worker-" + STARTED.incrementAndGet(), 0, false);
    thread.setDaemon(true);
    return thread;
  }
}
