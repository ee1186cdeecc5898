package io.dueloop.conformance;

import io.dueloop.sync.QueueShutdownException;
import io.dueloop.task.Awaitable;
import io.dueloop.task.CancelledError;
import io.dueloop.task.TaskGroupException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BrokenBarrierException;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes outcomes as traces do. */
final class Outcomes {
  private Outcomes() {}

  static String show(@Nullable Object outcome) {
    if (outcome instanceof Awaitable<?> future) {
      return !future.isDone()
          ? "pending"
          : future.isCancelled() ? "cancelled" : show(resultOrError(future));
    }
    if (outcome instanceof List<?> list) {
      return list.stream().map(Outcomes::show).collect(Collectors.joining(",", "[", "]"));
    }
    if (outcome instanceof Throwable error) {
      return showError(error);
    }
    return outcome == null ? "ok" : outcome.toString();
  }

  private static @Nullable Object resultOrError(Awaitable<?> future) {
    try {
      return future.resultNow();
    } catch (IllegalStateException failed) {
      return future.exceptionNow();
    }
  }

  private static String showError(Throwable error) {
    if (error instanceof TaskGroupException group) {
      return "group:" + show(group.failures());
    }
    return error instanceof Raised
        ? "error:" + error.getMessage()
        : WORDS.getOrDefault(error.getClass(), error.toString());
  }

  private static final Map<Class<?>, String> WORDS =
      Map.of(
          CancelledError.class,
          "cancelled",
          TimeoutException.class,
          "timeout",
          IllegalStateException.class,
          "invalid-state",
          BrokenBarrierException.class,
          "broken",
          QueueShutdownException.class,
          "shutdown");
}
