package io.dueloop.task;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The outcome of an awaitable, for other threads. Cancelling it cancels the awaitable. */
final class ExportedFuture<T extends @Nullable Object> extends CompletableFuture<T> {
  private final FutureState<T> future;
  private final @Nullable LoopTasks tasks;
  private final Runnable publisher = this::publish;

  /** Any thread may create it. */
  ExportedFuture(FutureState<T> future) {
    this.future = future;
    this.tasks = future.hasLoop() ? future.tasks() : null;
  }

  /** Only the loop's owner may call this. */
  void follow() {
    if (tasks == null || future.isDone() || tasks.loop.isClosed()) {
      publish();
    } else {
      tasks.access.addCloseHook(publisher);
      future.listen(DoneListener.of(publisher));
    }
  }

  /** With the cell still pending, the loop is closing, and no outcome will come. */
  private void publish() {
    if (tasks != null && !tasks.isFinished()) {
      tasks.access.removeCloseHook(publisher);
    }
    FailedOutcome failure = future.failure();
    if (!future.isDone() || future.isCancelled()) {
      super.cancel(false);
    } else if (failure == null) {
      complete(future.valueOrThrow());
    } else if (completeExceptionally(failure.error)) {
      failure.markSeen();
    }
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    boolean wasPending = !isDone();
    boolean cancelled = super.cancel(mayInterruptIfRunning);
    if (wasPending && cancelled && tasks != null) {
      tasks.access.enqueueThreadsafe(future::cancel);
    }
    return cancelled;
  }

  @Override
  public T get() throws InterruptedException, ExecutionException {
    refuseToBlockTheLoop();
    return super.get();
  }

  @Override
  public T get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    if (timeout > 0) {
      refuseToBlockTheLoop();
    }
    return super.get(timeout, unit);
  }

  @Override
  public T join() {
    refuseToBlockTheLoop();
    return super.join();
  }

  private void refuseToBlockTheLoop() {
    if (!isDone() && tasks != null && tasks.loop.inLoop()) {
      throw new IllegalStateException(
          "Waiting for this future would block "
              + tasks.loop
              + ", which has to complete it. In a task, use Async.await(future).");
    }
  }
}
