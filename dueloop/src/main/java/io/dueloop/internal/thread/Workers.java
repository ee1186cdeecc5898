package io.dueloop.internal.thread;

import static java.util.concurrent.TimeUnit.MINUTES;

import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicLong;

/** Daemon platform threads for work that must not run on a loop. They end after a minute idle. */
public final class Workers {
  private static final AtomicLong STARTED = new AtomicLong();

  /** Starts a thread whenever none is free, so that no job waits behind another. */
  public static final Executor POOL = Executors.newCachedThreadPool(Workers::newThread);

  /** Looks up host names. */
  public static final Executor RESOLVING = limitedTo(32);

  /** Does the heavy work of TLS handshakes, which slow name servers must not hold up. */
  public static final Executor HANDSHAKING =
      limitedTo(4 * Runtime.getRuntime().availableProcessors());

  private Workers() {}

  /** A pool in which jobs queue once this many threads are busy. */
  private static Executor limitedTo(int threads) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            threads, threads, 1, MINUTES, new LinkedBlockingQueue<>(), Workers::newThread);
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  private static Thread newThread(Runnable body) {
    Thread thread = new Thread(null, body, "dueloop-worker-" + STARTED.incrementAndGet(), 0, false);
    thread.setDaemon(true);
    return thread;
  }
}
