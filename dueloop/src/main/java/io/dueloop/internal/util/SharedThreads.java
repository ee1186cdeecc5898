package io.dueloop.internal.util;

import java.security.PrivilegedAction;
import java.util.concurrent.locks.LockSupport;

/** The threads that serve every loop, and so outlive whoever first needed them. */
public final class SharedThreads {
  /**
   * Up to here, a new thread keeps the protection domains, and so the loaders, on its maker's
   * stack.
   */
  private static final int LAST_WITH_ACCESS_CONTROL = 23;

  private static final long RETRY_NANOS = 100 * Nanos.MILLI;

  private SharedThreads() {}

  /**
   * Runs {@code step} again for as long as it finds the heap full. It is for a step without which a
   * loop would wait for ever, such as handing it an outcome. The step must be safe to repeat, and
   * be made before the work that may fill the heap.
   */
  public static void retryWhileHeapIsFull(Runnable step) {
    for (boolean first = true; ; first = false) {
      try {
        if (!first) {
          LockSupport.parkNanos(RETRY_NANOS); // Inside the try, since its first use takes heap.
        }
        step.run();
        return;
      } catch (OutOfMemoryError full) {
        // Try again.
      } catch (InternalError error) {
        // The JDK wraps the error if it was linking a lambda.
        if (!(error.getCause() instanceof OutOfMemoryError)) {
          throw error;
        }
      }
    }
  }

  /** Has a thread of its own load classes that will be needed. Nothing may depend on it. */
  public static void preload(String name, Runnable loading) {
    create(name, loading).start();
  }

  /**
   * An unstarted daemon thread that has nothing of the caller's: no class loader, thread local,
   * group, priority or access-control context.
   */
  @SuppressWarnings("removal")
  public static Thread create(String name, Runnable body) {
    if (Runtime.version().feature() > LAST_WITH_ACCESS_CONTROL) {
      return inRootGroup(name, body);
    }
    return java.security.AccessController.doPrivileged(
        (PrivilegedAction<Thread>) () -> inRootGroup(name, body));
  }

  @SuppressWarnings("ThreadPriorityCheck")
  private static Thread inRootGroup(String name, Runnable body) {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    Thread thread = new Thread(root, body, name, 0, false);
    thread.setDaemon(true);
    thread.setPriority(Thread.NORM_PRIORITY);
    thread.setContextClassLoader(ClassLoader.getSystemClassLoader());
    return thread;
  }
}
