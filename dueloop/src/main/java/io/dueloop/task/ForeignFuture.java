package io.dueloop.task;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of a stage that another thread completes. While it is pending, the loop is not idle.
 */
final class ForeignFuture<T extends @Nullable Object> extends FutureState<T> {
  private final CompletionStage<T> stage;

  private ForeignFuture(LoopTasks tasks, CompletionStage<T> stage) {
    super(tasks);
    this.stage = stage;
  }

  static <T extends @Nullable Object> FutureState<T> from(
      LoopTasks tasks, CompletionStage<T> stage) {
    ForeignFuture<T> future = new ForeignFuture<>(tasks, stage);
    stage.whenComplete(
        (value, error) -> tasks.access.enqueueThreadsafe(() -> future.takeOutcome(value, error)));
    tasks.access.pending().addOutsideWork(1, false);
    return future;
  }

  private void takeOutcome(T value, @Nullable Throwable error) {
    if (isDone()) {
      return;
    }
    tasks().access.pending().addOutsideWork(-1, false);
    Throwable original =
        error instanceof CompletionException && error.getCause() != null ? error.getCause() : error;
    if (original == null) {
      complete(value);
    } else if (original instanceof CancellationException || original instanceof CancelledError) {
      endCancelled();
    } else {
      fail(original);
    }
  }

  @Override
  boolean requestCancel() {
    endCancelled();
    tasks().access.pending().addOutsideWork(-1, false);
    if (stage instanceof Future<?> source) {
      // As a callback of its own: it runs the stage's dependants, which are users' code.
      tasks().access.enqueue(() -> cancelSource(source));
    }
    return true;
  }

  private static void cancelSource(Future<?> source) {
    try {
      source.cancel(true);
    } catch (UnsupportedOperationException minimalStage) {
      // It cannot be cancelled, so its outcome is ignored.
    }
  }

  @Override
  String describe() {
    return "a CompletionStage";
  }
}
