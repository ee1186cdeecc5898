package io.dueloop.agent.internal.rewrite;

import java.util.List;

/** Whose a class is, which decides how far it is rewritten. */
public enum Origin {
  /** It gets the hooks, and is never preempted. */
  JDK,
  /**
   * A class of a jar that the runs share, or one of Dueloop's. The seed never preempts it, since
   * the caches in its static fields make it take other paths in a JVM's first runs than later.
   */
  LIBRARY,
  /** A class of a process, or one of the project's own. It has points of preemption. */
  PROGRAM;

  private static final String DUELOOP = "io/dueloop/";
  private static final List<String> DUELOOP_PACKAGES =
      List.of(
          "internal/", "task/", "sync/", "net/", "process/", "trace/", "http/", "netty/", "sim/");

  /** For a class that is not the JDK's. Its name has slashes. */
  public static Origin of(String name, boolean isOfSharedJar) {
    return isOfSharedJar || isOfDueloop(name) ? LIBRARY : PROGRAM;
  }

  private static boolean isOfDueloop(String name) {
    if (!name.startsWith(DUELOOP)) {
      return false;
    }
    int end = name.indexOf('/', DUELOOP.length());
    return end < 0 || DUELOOP_PACKAGES.contains(name.substring(DUELOOP.length(), end + 1));
  }
}
