package io.dueloop.internal.job;

import java.util.Collection;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The runners of races that have been won, for the one iteration until they are cancelled. Their
 * results would be dropped, so they must take no more items. Any thread may use it.
 */
public final class RaceLosers {
  private static final Set<Object> TASKS = ConcurrentHashMap.newKeySet();

  private RaceLosers() {}

  public static void add(Collection<?> tasks) {
    TASKS.addAll(tasks);
  }

  public static void remove(Collection<?> tasks) {
    tasks.forEach(TASKS::remove);
  }

  /** Nearly always true, and cheap to ask. */
  public static boolean isEmpty() {
    return TASKS.isEmpty();
  }

  public static boolean contains(Object task) {
    return TASKS.contains(task);
  }
}
