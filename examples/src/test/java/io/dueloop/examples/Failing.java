package io.dueloop.examples;

import io.dueloop.testing.ChildJvm;
import java.util.List;

/** Runs an example that should refuse to work. */
public final class Failing {
  private Failing() {}

  /** Checks its exit status, and returns what it printed. */
  public static String output(int status, Class<?> example, Object... args) throws Exception {
    try (ChildJvm child = new ChildJvm("", List.of(), example, args)) {
      return child.finish(status);
    }
  }
}
