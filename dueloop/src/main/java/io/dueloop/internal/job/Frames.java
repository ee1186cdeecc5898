package io.dueloop.internal.job;

import java.util.ArrayList;
import java.util.List;

/** Tells Dueloop's stack frames from its users', and prints stacks. */
public final class Frames {
  private static final String OUR_PREFIX = "io.dueloop.";

  private Frames() {}

  /** Also leaves out the wrappers that have put the code above them in its context. */
  public static List<StackTraceElement> withoutOurs(StackTraceElement[] stack) {
    List<StackTraceElement> kept = new ArrayList<>();
    boolean inWrapper = false;
    for (StackTraceElement frame : stack) {
      String type = frame.getClassName();
      inWrapper =
          type.equals(CapturedContext.Slot.class.getName())
              || (inWrapper && !type.equals(CapturedContext.class.getName()));
      if (!inWrapper && !isOurs(type)) {
        kept.add(frame);
      }
    }
    return List.copyOf(kept);
  }

  /** Whether a class belongs to the core of Dueloop. */
  public static boolean isOurs(String className) {
    return isOursBeside(Frames.class, className);
  }

  /**
   * Whether a class is Dueloop's, and comes from the same jar as {@code neighbour}. The package
   * alone does not settle it, since tests share our packages; nor does the jar alone, since users
   * shade us into theirs.
   */
  public static boolean isOursBeside(Class<?> neighbour, String className) {
    if (!className.startsWith(OUR_PREFIX)) {
      return false;
    }
    try {
      Class<?> type =
          Class.forName(withoutLambdaSuffix(className), false, neighbour.getClassLoader());
      return type.getProtectionDomain() == neighbour.getProtectionDomain();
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
