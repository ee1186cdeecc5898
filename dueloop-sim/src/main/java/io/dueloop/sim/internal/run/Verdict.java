package io.dueloop.sim.internal.run;

import io.dueloop.internal.job.Frames;
import io.dueloop.task.TaskDump;
import io.dueloop.task.TaskGroupException;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Why a run failed.
 *
 * @param identity equal in two runs that failed on the same claim, or with the same exception from
 *     the same calls
 * @param summary one sentence, with no full stop
 * @param details further lines, each beginning with a line break
 */
public record Verdict(String identity, String summary, String details, @Nullable Throwable cause) {
  /**
   * The identity of every verdict that says that a run cannot be repeated, and so not be shrunk.
   */
  public static final String NOT_REPEATABLE = "not repeatable";

  private static final int MOST_TASKS = 20;
  private static final int MOST_OF_A_GROUP = 10;
  private static final int MOST_FRAMES = 6;
  private static final int MOST_CAUSES = 20;
  private static final int MOST_CHARS_COMPARED = 200;

  /**
   * What differs between two failures of one check: words with digits, and what is quoted or in
   * brackets. Brackets at the very start stay, since AssertJ puts the check's name there.
   */
  private static final Pattern VALUES =
      Pattern.compile("(?<!^)\\[[^]]*]*|<[^>]*>*|\\{[^}]*}*|\".*\"|'.*'|[\\w.-]*\\d[\\w.-]*");

  private static final List<String> LIBRARIES =
      List.of(
          "io.dueloop.agent.internal.",
          "java.",
          "javax.",
          "jdk.",
          "sun.",
          "com.sun.",
          "org.junit.",
          "org.opentest4j.",
          "org.assertj.",
          "org.hamcrest.");

  public static Verdict of(String summary, String details) {
    return new Verdict(summary, summary, details, null);
  }

  /** {@code who} begins the sentence. */
  static Verdict threw(String who, Throwable error) {
    List<Throwable> all = ungrouped(error).limit(MOST_OF_A_GROUP).toList();
    Throwable first = all.get(0);
    Throwable root = rootCause(first);
    String identity = identityOf(first) + (root == first ? "" : identityOf(root));
    String details =
        describe("", first)
            + (root == first ? "" : describe("Caused by: ", root))
            + all.stream()
                .skip(1)
                .map(other -> describe("In the same group: ", other))
                .collect(Collectors.joining());
    return new Verdict(identity, who, details, error);
  }

  /** Two cycles are the same if their threads wait at the same lines. */
  static Verdict lockCycle(List<ThreadReport> cycle, List<ThreadReport> all) {
    String summary = "Deadlock: threads wait for each other's locks";
    List<ThreadReport> others =
        all.stream().filter(thread -> cycle.stream().noneMatch(thread::isSameAs)).toList();
    return new Verdict(
        summary + ThreadReport.placesOf(cycle),
        summary,
        "\n  Take these locks in the same order everywhere."
            + ThreadReport.describe(cycle)
            + (others.isEmpty() ? "" : "\n  The other threads:" + ThreadReport.describe(others)),
        null);
  }

  private static Stream<Throwable> ungrouped(Throwable error) {
    return error instanceof TaskGroupException group
        ? group.failures().stream().flatMap(Verdict::ungrouped)
        : Stream.of(error);
  }

  /** What was thrown, with the members of its groups, and the causes of each. */
  public Stream<Throwable> thrown() {
    return Stream.ofNullable(cause)
        .flatMap(Verdict::ungrouped)
        .flatMap(
            error ->
                Stream.iterate(error, Objects::nonNull, Throwable::getCause).limit(MOST_CAUSES));
  }

  /** Checks may share a helper, and those of a table share all their calls. */
  private static String identityOf(Throwable error) {
    String line = Objects.toString(error.getMessage(), "").strip().lines().findFirst().orElse("");
    String start = line.substring(0, Math.min(line.length(), MOST_CHARS_COMPARED));
    return error.getClass().getName()
        + usersFrames(List.of(error.getStackTrace())).stream().distinct().toList()
        + VALUES.matcher(start).replaceAll("").replaceAll("\\P{L}", "");
  }

  Verdict identifiedBy(String other) {
    return new Verdict(other, summary, details, cause);
  }

  /** The summary, and the exception if there is one. */
  public String inOneLine() {
    return summary
        + (cause == null ? "" : ": " + cause.toString().strip().replaceAll("\\s*\\n\\s*", " "));
  }

  private static String describe(String label, Throwable error) {
    return "\n  "
        + label
        + error.toString().strip().replace("\n", "\n  ")
        + lines(usersFrames(List.of(error.getStackTrace())));
  }

  /** The depth has a bound, since causes may form a cycle. */
  private static Throwable rootCause(Throwable error) {
    Throwable root = error;
    for (int depth = 0; depth < MOST_CAUSES && root.getCause() != null; depth++) {
      root = root.getCause();
    }
    return root;
  }

  /** Without the frames of Dueloop, the JDK and libraries of assertions. */
  public static List<StackTraceElement> usersFrames(List<StackTraceElement> stack) {
    return Frames.withoutOurs(stack.toArray(StackTraceElement[]::new)).stream()
        .filter(frame -> !Frames.isOursBeside(Verdict.class, frame.getClassName()))
        .filter(frame -> LIBRARIES.stream().noneMatch(frame.getClassName()::startsWith))
        .filter(frame -> !frame.getClassName().contains("/"))
        .toList();
  }

  public static String lines(List<StackTraceElement> frames) {
    return frames.stream()
        .limit(MOST_FRAMES)
        .map(frame -> "\n\tat " + frame)
        .collect(Collectors.joining());
  }

  /** The lines at which the tasks of these processes wait. */
  static String waitsOf(List<HostProcess> processes) {
    return processes.stream()
        .flatMap(process -> process.loops.stream())
        .flatMap(loop -> TaskDump.of(loop.loop()).tasks().stream())
        .map(task -> usersFrames(task.stack()).toString())
        .distinct()
        .sorted()
        .collect(Collectors.joining());
  }

  /** Who waits for what and where, in these processes. */
  static String tasksOf(List<HostProcess> processes) {
    return processes.stream()
        .flatMap(process -> process.loops.stream())
        .flatMap(
            loop ->
                TaskDump.of(loop.loop()).tasks().stream()
                    .map(task -> "\n  On " + loop + ", " + task + lines(usersFrames(task.stack()))))
        .limit(MOST_TASKS)
        .collect(Collectors.joining());
  }
}
