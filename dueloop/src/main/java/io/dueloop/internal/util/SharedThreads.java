package io.dueloop.internal.util;

import java.security.PrivilegedAction;

/** Makes the threads that serve every loop, and so outlive whoever first needed them. */
public final class SharedThreads {
  /**
   * Up to here, a new thread keeps the protection domains, and so the loaders, on its maker's
   * stack.
   */
  private static final int LAST_WITH_ACCESS_CONTROL = 23;

  private SharedThreads() {}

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
