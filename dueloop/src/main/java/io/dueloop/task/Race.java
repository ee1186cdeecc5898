package io.dueloop.task;

import io.dueloop.internal.util.Require;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@link Async#race}: a task group whose children keep their outcomes here.
 *
 * <p>A result is noted as the runner returns it, since a task that is cancelled in its last step
 * would drop it. The others are cancelled an iteration later, so that one which is ready by then
 * still hands over what it has got.
 */
final class Race<T extends @Nullable Object> {
  private final TaskState<?> caller = TaskState.current();
  private final Consumer<? super T> late;

  /** Those that nobody has been given yet, the winner's first. */
  private final List<T> results = new ArrayList<>();

  private final List<Throwable> failures = new ArrayList<>();

  Race(Consumer<? super T> late) {
    this.late = Require.given(late, "late");
  }

  T run(List<? extends Body<? extends T, ?>> runners) {
    if (Require.given(runners, "runners").isEmpty()) {
      throw new IllegalArgumentException("runners is empty. Pass at least one body.");
    }
    runners.forEach(runner -> Require.given(runner, "runner"));
    try {
      TaskGroup.run(group -> runners.forEach(runner -> start(runner, group)));
      if (results.isEmpty()) {
        throwFailures();
      }
      return results.remove(0);
    } finally {
      results.forEach(this::handOver);
      reportErrors();
    }
  }

  private void start(Body<? extends T, ?> runner, TaskGroup group) {
    Task<?> task = group.spawn(() -> attempt(runner));
    task.state.listen(
        DoneListener.of(
            () -> {
              if (!results.isEmpty()) {
                group.cancel();
              }
            }));
  }

  private void attempt(Body<? extends T, ?> runner) {
    try {
      results.add(runner.call());
    } catch (CancelledError cancelled) {
      failures.add(cancelled);
      throw cancelled;
    } catch (Throwable failure) {
      TaskState<?> task = TaskState.current();
      if (task.requests().count > 0) {
        Diagnostics.reportSoon(task, "A runner of a race failed after its cancellation", failure);
      } else {
        failures.add(failure);
      }
    }
  }

  private void throwFailures() {
    if (failures.isEmpty()) {
      throw new CancelledError("Every runner of the race was cancelled.");
    }
    TaskGroupException all = new TaskGroupException("a race that nobody won", failures);
    failures.clear();
    throw all;
  }

  private void handOver(T result) {
    try {
      Async.uncancellable(() -> late.accept(result));
    } catch (Throwable failure) {
      Diagnostics.reportSoon(caller, "The consumer of a race's late result failed", failure);
    }
  }

  /** A race expects some runners to throw exceptions, but an error is a bug that must be heard. */
  private void reportErrors() {
    for (Throwable failure : failures) {
      if (failure instanceof Error && !(failure instanceof CancelledError)) {
        Diagnostics.reportSoon(caller, "A runner of a race failed", failure);
      }
    }
  }
}
