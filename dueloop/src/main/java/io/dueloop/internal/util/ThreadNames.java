package io.dueloop.internal.util;

/** How messages name a thread. */
public final class ThreadNames {
  private ThreadNames() {}

  /** By its name or, since a virtual thread usually has none, by its id. */
  @SuppressWarnings("deprecation") // Java 17 has no threadId.
  public static String describe(Thread thread) {
    String name = thread.getName();
    return "thread " + (name.isEmpty() ? "#" + thread.getId() : Log.quote(name));
  }
}
