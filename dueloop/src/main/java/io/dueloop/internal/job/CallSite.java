package io.dueloop.internal.job;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The stack at the moment of construction. Turning it into frames waits until a report asks. */
public final class CallSite {
  private final Throwable stack = new Throwable();

  /** The frames that are not Dueloop's, innermost first. */
  public List<StackTraceElement> frames() {
    return Frames.withoutOurs(stack.getStackTrace());
  }

  /** The frames of a site that may not have been recorded. */
  public static List<StackTraceElement> framesOf(@Nullable CallSite site) {
    return site == null ? List.of() : site.frames();
  }
}
