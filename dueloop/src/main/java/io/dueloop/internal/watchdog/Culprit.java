package io.dueloop.internal.watchdog;

import io.dueloop.internal.job.CallSite;
import io.dueloop.internal.job.Frames;
import io.dueloop.internal.job.Origin;
import io.dueloop.internal.job.TaskStep;
import io.dueloop.internal.util.Log;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Who has the loop, worked out from the running entry and the live stack. */
public record Culprit(
    String name, boolean isTask, List<StackTraceElement> stack, @Nullable CallSite site) {
  /**
   * Names the culprit.
   *
   * @param dispatcher the class that calls callbacks; its frame and those below it are left out
   * @param poller the class of the loop's poller; if it is Dueloop's, its module is never blamed
   */
  public static Culprit of(
      Runnable entry, StackTraceElement[] frames, Class<?> dispatcher, Class<?> poller) {
    Origin origin = Origin.of(entry);
    int dispatch = 0;
    while (dispatch < frames.length
        && !frames[dispatch].getClassName().equals(dispatcher.getName())) {
      dispatch++;
    }
    // JDK 17 shows the classes that it generates for lambdas. Only such names have a slash.
    StackTraceElement[] inside =
        Arrays.stream(frames, 0, dispatch)
            .filter(frame -> !frame.getClassName().contains("/"))
            .toArray(StackTraceElement[]::new);
    List<StackTraceElement> stack = Frames.withoutOurs(inside);
    if (origin.subject() instanceof TaskStep step) {
      return new Culprit(step.taskName(), true, stack, origin.site());
    }
    String type = origin.subject().getClass().getName();
    boolean ownClass =
        !isFramework(type, poller) && !isJdk(type) && Frames.withoutLambdaSuffix(type).equals(type);
    StackTraceElement entered = ownClass ? null : enteredUsersCode(inside, poller);
    return new Culprit(
        entered == null ? origin.name() : describe(entered), false, stack, origin.site());
  }

  /**
   * The last method of users' code that a framework called, as a pipeline calls one handler after
   * another.
   */
  private static @Nullable StackTraceElement enteredUsersCode(
      StackTraceElement[] frames, Class<?> poller) {
    StackTraceElement entered = null;
    for (StackTraceElement frame : frames) {
      boolean framework = isFramework(frame.getClassName(), poller);
      if (framework && entered != null) {
        break;
      }
      if (!framework && !isJdk(frame.getClassName())) {
        entered = frame;
      }
    }
    return entered;
  }

  private static boolean isFramework(String type, Class<?> poller) {
    return Frames.isOurs(type) || Frames.isOursBeside(poller, type) || type.startsWith("io.netty.");
  }

  private static boolean isJdk(String type) {
    return Stream.of("java.", "javax.", "jdk.", "sun.", "com.sun.").anyMatch(type::startsWith);
  }

  /** The compiler calls a lambda in main "lambda$main$0". */
  private static String describe(StackTraceElement frame) {
    String[] parts = frame.getMethodName().split("\\$", -1);
    return parts.length > 2 && parts[0].equals("lambda")
        ? "a lambda in " + frame.getClassName() + "." + parts[1]
        : frame.getClassName() + "." + frame.getMethodName();
  }

  /** With no line to show, the thread was held up in our own code, or has yet to start. */
  boolean isKnown() {
    return !stack.isEmpty();
  }

  public List<StackTraceElement> scheduledAt() {
    return CallSite.framesOf(site);
  }

  /** For the log. */
  @Override
  public String toString() {
    return isTask() ? "task " + Log.quote(name) : name;
  }
}
