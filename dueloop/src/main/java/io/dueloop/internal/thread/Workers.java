package io.dueloop.internal.thread;

import io.dueloop.internal.util.SharedThreads;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Daemon platform threads for work that must not run on a loop. They end after a minute idle. */
public final class Workers {
  private static final AtomicLong STARTED = new AtomicLong();

  /** Starts a thread whenever none is free, so that no job waits behind another. */
  public static final Executor POOL = Executors.newCachedThreadPool(Workers::newThread);

  /** Looks up host names. */
  public static final Executor RESOLVING =
      new JobQueue(32, "name look-ups", "Check the name servers.");

  /** Does the heavy work of TLS handshakes, which slow name servers must not hold up. */
  public static final Executor HANDSHAKING =
      new JobQueue(
          4 * Runtime.getRuntime().availableProcessors(),
          "TLS handshakes",
          "Check whether a key manager or a trust manager blocks.");

  /** Closes what is left over, such as a result that came just as its task was cancelled. */
  public static final Executor CLOSING =
      new JobQueue(64, "clean-ups of left-over resources", "Check why closing blocks.");

  private Workers() {}

  private static Thread newThread(Runnable body) {
    return SharedThreads.create("dueloop-worker-" + STARTED.incrementAndGet(), body);
  }

  /**
   * Wraps work for another thread, so that it runs under the context class loader that the caller
   * has now.
   */
  public static <T extends @Nullable Object> Callable<T> onBehalfOfCaller(Callable<T> work) {
    ClassLoader callers = Thread.currentThread().getContextClassLoader();
    return () -> {
      ClassLoader own = Thread.currentThread().getContextClassLoader();
      useLoader(callers);
      try {
        return work.call();
      } finally {
        useLoader(own);
      }
    };
  }

  private static void useLoader(@Nullable ClassLoader loader) {
    try {
      Thread.currentThread().setContextClassLoader(loader);
    } catch (SecurityException refused) {
      // Some of the JDK's pools fix their threads' loader. The work runs under that one.
    }
  }
}
