package io.dueloop.task;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of a stage that another thread completes. While it is pending, the loop is not idle.
 */
final class ForeignFuture<T extends @Nullable Object> extends FutureState<T> {
  private final CompletionStage<T> stage;

  /** Whether this was cancelled, and the stage cannot be. Its outcome is then for others. */
  private boolean ignored;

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
    Throwable original =
        error instanceof CompletionException && error.getCause() != null ? error.getCause() : error;
    if (isDone()) {
      if (original != null && !(original instanceof CancellationException) && !ignored) {
        tasks().unseen.track(this, original); // It failed before the cancellation reached it.
      }
      return;
    }
    tasks().access.pending().addOutsideWork(-1, false);
    if (original == null) {
      complete(value);
    } else if (original instanceof CancellationException && wasCancelledHere(original)) {
      CancelledError collateral =
          new CancelledError(
              "The awaited future was cancelled with another task that awaited it. Let each await future.copy().");
      collateral.isCollateral = true;
      fail(collateral);
    } else if (original instanceof CancellationException || original instanceof CancelledError) {
      endCancelled();
    } else {
      fail(original);
    }
  }

  /** A future makes its exception in {@code cancel}, so the stack tells who called that. */
  private static boolean wasCancelledHere(Throwable cancellation) {
    return Stream.of(cancellation.getStackTrace())
        .anyMatch(frame -> frame.getClassName().equals(SourceCancellation.class.getName()));
  }

  @Override
  boolean requestCancel() {
    endCancelled();
    tasks().access.pending().addOutsideWork(-1, false);
    if (stage instanceof Future<?> source) {
      // As a callback of its own: it runs the stage's dependants, which are users' code.
      tasks().access.enqueue(new SourceCancellation(this, source));
    } else {
      ignored = true;
    }
    return true;
  }

  private record SourceCancellation(ForeignFuture<?> future, Future<?> source) implements Runnable {
    @Override
    public void run() {
      try {
        source.cancel(true);
      } catch (UnsupportedOperationException minimalStage) {
        future.ignored = true;
      }
    }
  }

  @Override
  String describe() {
    return "a CompletionStage";
  }
}
