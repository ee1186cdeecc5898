package io.dueloop.task;

import io.dueloop.internal.job.InternalCallback;
import io.dueloop.internal.loop.PendingWork.Hold;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of a stage that another thread completes. While it is pending, the loop is not idle.
 */
final class ForeignFuture<T extends @Nullable Object> extends FutureState<T> {
  /**
   * Set while a thread cancels a stage on behalf of an await. A future tells its dependants on the
   * thread that completes it, so other awaits of that stage learn from this who cancelled it.
   */
  private static final ThreadLocal<@Nullable Boolean> CANCELLING = new ThreadLocal<>();

  private final CompletionStage<T> stage;
  private final Hold hold;
  private final Creator creator;

  /** Whether this was cancelled. What becomes of the stage from then on is for others. */
  private volatile boolean abandoned;

  private ForeignFuture(LoopTasks tasks, CompletionStage<T> stage) {
    super(tasks);
    this.stage = stage;
    hold = tasks.engine.pending.newHold();
    creator = Creator.current(tasks);
  }

  static <T extends @Nullable Object> FutureState<T> from(
      LoopTasks tasks, CompletionStage<T> stage) {
    ForeignFuture<T> future = new ForeignFuture<>(tasks, stage);
    stage.whenComplete(future::stageEnded);
    future.hold.take();
    return future;
  }

  /** On the thread that completed the stage. */
  private void stageEnded(T value, @Nullable Throwable error) {
    // A task's failure counts as seen once its exported future has handed it to us.
    if (!abandoned || stage instanceof LoopBoundFuture) {
      boolean byAnotherAwait = error != null && CANCELLING.get() != null;
      tasks()
          .engine
          .enqueueThreadsafe(InternalCallback.of(() -> takeOutcome(value, error, byAnotherAwait)));
    }
  }

  private void takeOutcome(T value, @Nullable Throwable error, boolean byAnotherAwait) {
    Throwable original =
        error instanceof CompletionException && error.getCause() != null ? error.getCause() : error;
    if (isDone()) {
      if (original != null && !(original instanceof CancellationException)) {
        tasks().unseen.track(this, original); // It failed before the cancellation reached it.
      }
      return;
    }
    hold.close();
    if (original == null) {
      complete(value);
    } else if (original instanceof CancellationException && byAnotherAwait) {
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

  @Override
  boolean requestCancel() {
    abandoned = true;
    if (stage instanceof Future<?> source) {
      // As a callback of its own, since it runs the stage's dependants, which are users' code. It
      // comes ahead of the waiters, so that they find the stage cancelled.
      tasks().engine.enqueue(new SourceCancellation(source));
    }
    endCancelled();
    hold.close();
    return true;
  }

  private record SourceCancellation(Future<?> source) implements Runnable {
    @Override
    public void run() {
      CANCELLING.set(true);
      try {
        source.cancel(true);
      } catch (UnsupportedOperationException minimalStage) {
        // It goes on, and its outcome is for others.
      } finally {
        CANCELLING.remove();
      }
    }
  }

  @Override
  String describeUnawaited() {
    return describe()
        + " that "
        + creator
        + (isCancelled()
            ? " gave up on just as it failed (to see such a failure, add a handler to the stage)"
            : " took up (await it, or call exceptionNow)");
  }

  @Override
  String describe() {
    return "a CompletionStage";
  }
}
