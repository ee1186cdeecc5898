package io.dueloop.junit;

import io.dueloop.EventLoop;
import io.dueloop.LoopFailure;
import io.dueloop.task.TaskDump;
import java.time.Duration;
import java.util.List;

/** Words tasks and failures for a test's message, without the frames of the test runner. */
final class Reports {
  private static final int MOST_TASKS = 50;
  private static final List<String> RUNNER_PREFIXES =
      List.of(
          "java.",
          "jdk.",
          "org.junit.",
          TestLoop.class.getName(),
          TestTask.class.getName(),
          TestThread.class.getName(),
          LoopExtension.class.getName());

  private Reports() {}

  /** Any thread may call this. */
  static String liveTasks(EventLoop loop) {
    return "At "
        + Duration.ofNanos(loop.time())
        + " of virtual time:"
        + tasks(TaskDump.of(loop).tasks());
  }

  /** Who waits for what and where, each task on a new line. */
  private static String tasks(List<TaskDump.Entry> tasks) {
    StringBuilder text = new StringBuilder();
    for (TaskDump.Entry task : tasks.subList(0, Math.min(tasks.size(), MOST_TASKS))) {
      text.append("\n  task '").append(task.name()).append("' waits for ").append(task.awaiting());
      usersFrames(task.stack()).forEach(frame -> text.append("\n      at ").append(frame));
      text.append(origin("spawned", task.spawnedAt()));
    }
    if (tasks.size() > MOST_TASKS) {
      text.append("\n  ... and ").append(tasks.size() - MOST_TASKS).append(" more");
    }
    return text.toString();
  }

  static String failure(LoopFailure failure) {
    return failure.message() + ": " + failure.error() + origin("scheduled", failure.scheduledAt());
  }

  /** Empty for the test's own task, which the runner spawned. */
  private static String origin(String verb, List<StackTraceElement> stack) {
    return stack.stream()
        .filter(frame -> !isPlatforms(frame))
        .findFirst()
        .filter(frame -> !isRunners(frame))
        .map(frame -> "\n      " + verb + " at " + frame)
        .orElse("");
  }

  private static List<StackTraceElement> usersFrames(List<StackTraceElement> stack) {
    int end = stack.size();
    while (end > 0 && isRunners(stack.get(end - 1))) {
      end--;
    }
    return stack.subList(0, end);
  }

  private static boolean isPlatforms(StackTraceElement frame) {
    return frame.getClassName().startsWith("java.");
  }

  private static boolean isRunners(StackTraceElement frame) {
    return RUNNER_PREFIXES.stream().anyMatch(frame.getClassName()::startsWith);
  }
}
