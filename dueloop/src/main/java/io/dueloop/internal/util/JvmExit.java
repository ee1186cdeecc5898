package io.dueloop.internal.util;

import java.util.stream.Stream;

/** Tells whether the JVM is on its way out. */
public final class JvmExit {
  private JvmExit() {}

  /** Whether the shutdown hooks have been started. */
  public static boolean hasBegun() {
    try {
      Runtime.getRuntime().removeShutdownHook(Thread.currentThread());
      return false;
    } catch (IllegalStateException exiting) {
      return true;
    }
  }

  /** Whether the thread is in a call of {@code System.exit}, which never returns. */
  public static boolean isCalledBy(Thread thread) {
    return Stream.of(thread.getStackTrace())
        .anyMatch(
            frame ->
                frame.getClassName().equals(Runtime.class.getName())
                    && frame.getMethodName().equals("exit"));
  }
}
