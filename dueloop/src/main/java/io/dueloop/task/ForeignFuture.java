package io.dueloop.task;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.LoopAccess;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/** The outcome of work on other threads. While it is pending, the loop is not idle. */
final class ForeignFuture<T extends @Nullable Object> extends FutureState<T> {
  /** True for a blocking call that we run; false for a stage that somebody else completes. */
  private final boolean holdsVirtualTime;

  private @Nullable Future<?> source;

  private ForeignFuture(LoopTasks tasks, boolean holdsVirtualTime) {
    super(tasks);
    this.holdsVirtualTime = holdsVirtualTime;
  }

  static <T extends @Nullable Object> FutureState<T> from(
      LoopTasks tasks, CompletionStage<T> stage) {
    ForeignFuture<T> future = new ForeignFuture<>(tasks, false);
    stage.whenComplete((value, error) -> future.enqueueThreadsafe(value, ofStage(error)));
    return future.begin(stage instanceof Future<?> source ? source : null);
  }

  private static @Nullable Throwable ofStage(@Nullable Throwable error) {
    Throwable original =
        error instanceof CompletionException && error.getCause() != null ? error.getCause() : error;
    return original instanceof CancellationException
        ? new CancelledError("The awaited future was cancelled.").initCause(original)
        : original;
  }

  static <T extends @Nullable Object> FutureState<T> call(
      LoopTasks tasks, Executor executor, Body<T, ?> blocking) {
    ForeignFuture<T> future = new ForeignFuture<>(tasks, true);
    FutureTask<T> job =
        new FutureTask<>(blocking::call) {
          @Override
          protected void set(T value) {
            super.set(value);
            future.enqueueThreadsafe(value, null);
          }

          @Override
          protected void setException(Throwable error) {
            super.setException(error);
            future.enqueueThreadsafe(null, error);
          }

          @Override
          protected void done() {
            if (isCancelled()) { // Maybe by the executor's owner.
              future.enqueueThreadsafe(null, new CancelledError());
            }
          }
        };
    executor.execute(job);
    return future.begin(job);
  }

  private FutureState<T> begin(@Nullable Future<?> source) {
    this.source = source;
    tasks().access.addOutsideWork(1, holdsVirtualTime);
    return this;
  }

  /** From any thread. */
  @SuppressWarnings("NullAway") // Without an error, value is what the work returned.
  private void enqueueThreadsafe(@Nullable T value, @Nullable Throwable error) {
    LoopAccess access = tasks().access;
    access.enqueueThreadsafe(
        () -> {
          boolean settled;
          if (error instanceof CancelledError) {
            settled = endCancelled();
          } else {
            settled = error == null ? complete(value) : fail(error);
          }
          if (settled) {
            access.addOutsideWork(-1, holdsVirtualTime);
          }
        });
  }

  @Override
  boolean requestCancel() {
    endCancelled();
    tasks().access.addOutsideWork(-1, holdsVirtualTime);
    if (source != null) {
      // In a turn of its own: this runs the stage's dependants, which are users' code.
      tasks().access.enqueue(this::cancelSource);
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
