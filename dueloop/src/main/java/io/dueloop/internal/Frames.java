package io.dueloop.internal;

import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** Tells Dueloop's stack frames from its users', and prints stacks. */
public final class Frames {
  private static final Set<String> OUR_PACKAGES =
      Set.of(
          "io.dueloop",
          "io.dueloop.internal",
          "io.dueloop.task",
          "io.dueloop.sync",
          "io.dueloop.net",
          "io.dueloop.trace");

  private Frames() {}

  public static List<StackTraceElement> withoutOurs(StackTraceElement[] stack) {
    return Arrays.stream(stack).filter(frame -> !isOurs(frame.getClassName())).toList();
  }

  /**
   * The package alone does not settle it, since tests share our packages; nor does the jar alone,
   * since users shade us into theirs.
   */
  public static boolean isOurs(String className) {
    String host = withoutLambdaSuffix(className);
    if (!OUR_PACKAGES.contains(host.substring(0, Math.max(0, host.lastIndexOf('.'))))) {
      return false;
    }
    try {
      Class<?> type = Class.forName(host, false, Frames.class.getClassLoader());
      return type.getProtectionDomain() == Frames.class.getProtectionDomain();
    } catch (ClassNotFoundException elsewhere) {
      return false;
    }
  }

  /** For the class of a lambda, the name of the class that it is written in; else the name. */
  public static String withoutLambdaSuffix(String className) {
    int suffix = className.indexOf("$$Lambda");
    return suffix < 0 ? className : className.substring(0, suffix);
  }

  /** A new line with the heading, then a line for each frame; empty if there is no frame. */
  public static String section(String heading, List<StackTraceElement> frames) {
    if (frames.isEmpty()) {
      return "";
    }
    StringBuilder text = new StringBuilder("\n  ").append(heading);
    frames.forEach(frame -> text.append("\n\tat ").append(frame));
    return text.toString();
  }
}
