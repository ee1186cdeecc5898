package io.dueloop;

import io.dueloop.internal.util.Jdk;

/**
 * The kind of thread that each of a loop's tasks runs on. The kinds behave alike and differ in
 * cost; a loop takes the first one that is available.
 */
public enum TaskThreads {
  /**
   * A virtual thread that the loop's own thread carries, so that a step needs no thread switch. It
   * needs Java 21 and {@code --add-opens java.base/java.lang=ALL-UNNAMED}, or {@code =io.dueloop}
   * on the module path.
   */
  CARRIED,

  /** An ordinary virtual thread. It needs Java 21. */
  VIRTUAL,

  /** A platform thread, which limits a process to some thousands of tasks. */
  PLATFORM;

  /** Whether this JVM offers this kind. Any thread may ask. */
  public boolean isAvailable() {
    return switch (this) {
      case CARRIED -> Jdk.canCarry();
      case VIRTUAL -> Jdk.hasVirtualThreads();
      case PLATFORM -> true;
    };
  }

  static TaskThreads fastest() {
    return CARRIED.isAvailable() ? CARRIED : VIRTUAL.isAvailable() ? VIRTUAL : PLATFORM;
  }
}
