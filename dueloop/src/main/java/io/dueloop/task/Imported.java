package io.dueloop.task;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.Host;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/** The outcome of work on other threads. While it is pending, the loop is not idle. */
final class Imported<T extends @Nullable Object> extends Cell<T> {
  /** True for a blocking call that we run; false for a stage that somebody else completes. */
  private final boolean holdsVirtualTime;

  private @Nullable Future<?> source;

  private Imported(Tasks tasks, boolean holdsVirtualTime) {
    super(tasks);
    this.holdsVirtualTime = holdsVirtualTime;
  }

  static <T extends @Nullable Object> Cell<T> from(Tasks tasks, CompletionStage<T> stage) {
    Imported<T> cell = new Imported<>(tasks, false);
    stage.whenComplete((value, error) -> cell.handIn(value, ofStage(error)));
    return cell.begin(stage instanceof Future<?> future ? future : null);
  }

  private static @Nullable Throwable ofStage(@Nullable Throwable error) {
    Throwable original =
        error instanceof CompletionException && error.getCause() != null ? error.getCause() : error;
    return original instanceof CancellationException
        ? new CancelledError("The awaited future was cancelled.").initCause(original)
        : original;
  }

  static <T extends @Nullable Object> Cell<T> call(
      Tasks tasks, Executor executor, Body<T, ?> blocking) {
    Imported<T> cell = new Imported<>(tasks, true);
    FutureTask<T> job =
        new FutureTask<>(blocking::call) {
          @Override
          protected void set(T value) {
            super.set(value);
            cell.handIn(value, null);
          }

          @Override
          protected void setException(Throwable error) {
            super.setException(error);
            cell.handIn(null, error);
          }

          @Override
          protected void done() {
            if (isCancelled()) { // Maybe by the executor's owner.
              cell.handIn(null, new CancelledError());
            }
          }
        };
    executor.execute(job);
    return cell.begin(job);
  }

  private Cell<T> begin(@Nullable Future<?> source) {
    this.source = source;
    tasks().host.addOutsideWork(1, holdsVirtualTime);
    return this;
  }

  /** From any thread. */
  @SuppressWarnings("NullAway") // Without an error, value is what the work returned.
  private void handIn(@Nullable T value, @Nullable Throwable error) {
    Host host = tasks().host;
    host.handIn(
        () -> {
          boolean settled;
          if (error instanceof CancelledError) {
            settled = endCancelled();
          } else {
            settled = error == null ? complete(value) : fail(error);
          }
          if (settled) {
            host.addOutsideWork(-1, holdsVirtualTime);
          }
        });
  }

  @Override
  boolean requestCancel() {
    endCancelled();
    tasks().host.addOutsideWork(-1, holdsVirtualTime);
    if (source != null) {
      // In a turn of its own: this runs the stage's dependants, which are users' code.
      tasks().host.enqueue(this::cancelSource);
    }
    return true;
  }

  private void cancelSource() {
    try {
      requireNonNull(source).cancel(true);
    } catch (UnsupportedOperationException minimalStage) {
      // It cannot be cancelled, so its outcome is ignored.
    }
  }

  @Override
  String describe() {
    return holdsVirtualTime ? "a call on another thread" : "a CompletionStage";
  }
}
