package io.dueloop.sim.internal.run;

import io.dueloop.sim.internal.events.LogEntry;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * One of the {@link Agent}'s threads, as a failure shows it.
 *
 * @param facts what it waits for and what it holds, each as the rest of a sentence
 */
public record ThreadReport(
    String host,
    String name,
    Thread.State state,
    List<String> facts,
    List<StackTraceElement> stack) {
  private static final int MOST_GROUPS = 100;
  private static final int MOST_NAMES = 4;
  private static final int MOST_FRAMES = 12;

  /** Threads of one host that read the same are shown once. */
  static String describe(List<ThreadReport> threads) {
    Map<List<String>, List<String>> alike = new LinkedHashMap<>();
    for (ThreadReport thread : threads) {
      alike
          .computeIfAbsent(List.of(thread.host, thread.body()), absent -> new ArrayList<>())
          .add("'" + LogEntry.oneLine(thread.name) + "'");
    }
    int more = alike.size() - MOST_GROUPS;
    return alike.entrySet().stream()
            .limit(MOST_GROUPS)
            .map(
                group ->
                    "\n  On "
                        + group.getKey().get(0)
                        + ", "
                        + names(group.getValue())
                        + group.getKey().get(1))
            .collect(Collectors.joining())
        + (more > 0 ? "\n  ... and " + more + " more stacks" : "");
  }

  /** Equal for threads that wait at the same lines, whatever their names, hosts and order. */
  static String placesOf(List<ThreadReport> threads) {
    return threads.stream()
        .map(thread -> Verdict.usersFrames(thread.stack).stream().limit(1).toList().toString())
        .distinct()
        .sorted()
        .collect(Collectors.joining());
  }

  boolean isSameAs(ThreadReport other) {
    return host.equals(other.host) && name.equals(other.name) && stack.equals(other.stack);
  }

  private static String names(List<String> all) {
    int shown = Math.min(all.size(), MOST_NAMES);
    return (all.size() == 1 ? "thread " : all.size() + " threads ")
        + String.join(", ", all.subList(0, shown))
        + (shown < all.size() ? ", ..." : "");
  }

  private String body() {
    return ": "
        + state
        + facts.stream()
            .map(fact -> "\n    " + LogEntry.oneLine(fact))
            .collect(Collectors.joining())
        + frames().stream()
            .limit(MOST_FRAMES)
            .map(frame -> "\n\tat " + frame)
            .collect(Collectors.joining());
  }

  /** The program's frames, below the call by which it waits. An idle worker has only the JDK's. */
  private List<StackTraceElement> frames() {
    List<StackTraceElement> own = Verdict.usersFrames(stack);
    if (own.isEmpty()) {
      return stack.stream().filter(ThreadReport::isOfPublicJdk).toList();
    }
    int first = stack.indexOf(own.get(0));
    List<StackTraceElement> shown = new ArrayList<>(own);
    if (first > 0 && isOfPublicJdk(stack.get(first - 1))) {
      shown.add(0, stack.get(first - 1));
    }
    return shown;
  }

  private static boolean isOfPublicJdk(StackTraceElement frame) {
    String type = frame.getClassName();
    return type.startsWith("java.")
        && !type.startsWith("java.lang.VirtualThread")
        && !type.startsWith("java.lang.System$")
        && !type.startsWith("java.lang.invoke.");
  }
}
