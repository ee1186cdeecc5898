package io.dueloop.task;

import io.dueloop.internal.job.RaceLosers;
import io.dueloop.internal.util.Require;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@link Async#race}: a task group whose children keep their outcomes here.
 *
 * <p>A result is noted as the runner returns it, since a task that is cancelled in its last step
 * would drop it. The others are cancelled an iteration later, so that one which is ready by then
 * still hands over what it has got. If no consumer would get that, they are {@link RaceLosers}
 * meanwhile.
 */
final class Race<T extends @Nullable Object> {
  private final TaskState<?> caller = TaskState.current();

  /** Takes the left-over results. With none, they are closed if they can be. */
  private final @Nullable Consumer<? super T> late;

  /** What has been returned or closed. Several runners may give the same object. */
  private final Set<AutoCloseable> settled = Collections.newSetFromMap(new IdentityHashMap<>(2));

  /** Those that nobody has been given yet, the winner's first. */
  private final List<T> results = new ArrayList<>();

  private final List<Throwable> failures = new ArrayList<>();

  /** The runners' tasks, if there is no consumer, until they are cancelled. */
  private final List<Task<?>> uncancelled = new ArrayList<>();

  Race(@Nullable Consumer<? super T> late) {
    this.late = late;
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
      T winner = results.remove(0);
      if (winner instanceof AutoCloseable resource) {
        settled.add(resource);
      }
      return winner;
    } finally {
      forgetLosers();
      results.forEach(this::handOver);
      reportErrors();
    }
  }

  private void start(Body<? extends T, ?> runner, TaskGroup group) {
    Task<?> task = group.spawn(() -> attempt(runner));
    if (late == null) {
      uncancelled.add(task);
    }
    task.state.listen(
        DoneListener.internal(
            () -> {
              if (!results.isEmpty()) {
                forgetLosers();
                group.cancel();
              }
            }));
  }

  private void forgetLosers() {
    RaceLosers.remove(uncancelled);
    uncancelled.clear();
  }

  private void attempt(Body<? extends T, ?> runner) {
    try {
      results.add(runner.call());
      if (results.size() == 1) {
        RaceLosers.add(uncancelled);
      }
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
    Consumer<? super T> consumer = late;
    if (consumer != null) {
      cleanUp(() -> consumer.accept(result), "The consumer of a race's late result failed");
    } else if (result instanceof AutoCloseable resource && settled.add(resource)) {
      cleanUp(resource::close, "Could not close a race's left-over result");
    }
  }

  private void cleanUp(Action<?> action, String ifItFails) {
    try {
      Async.uncancellable(action);
    } catch (Throwable failure) {
      Diagnostics.reportSoon(caller, ifItFails, failure);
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
