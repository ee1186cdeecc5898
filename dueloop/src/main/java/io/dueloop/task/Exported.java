package io.dueloop.task;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The outcome of an awaitable, for other threads. Cancelling it cancels the awaitable. */
final class Exported<T extends @Nullable Object> extends CompletableFuture<T> {
  private final Cell<T> cell;
  private final @Nullable Tasks tasks;
  private final Runnable publisher = this::publish;

  /** Any thread may create it. */
  Exported(Cell<T> cell) {
    this.cell = cell;
    this.tasks = cell.hasLoop() ? cell.tasks() : null;
  }

  /** Only the loop's owner may call this. */
  void follow() {
    if (tasks == null || cell.isDone() || tasks.loop.isClosed()) {
      publish();
    } else {
      tasks.host.addCloseHook(publisher);
      cell.listen(Listener.of(publisher));
    }
  }

  /** With the cell still pending, the loop is closing, and no outcome will come. */
  private void publish() {
    if (tasks != null && !tasks.isFinished()) {
      tasks.host.removeCloseHook(publisher);
    }
    Failure failure = cell.failure();
    if (!cell.isDone() || cell.isCancelled()) {
      super.cancel(false);
    } else if (failure == null) {
      complete(cell.valueOrThrow());
    } else if (completeExceptionally(failure.error)) {
      failure.see();
    }
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    boolean wasPending = !isDone();
    boolean cancelled = super.cancel(mayInterruptIfRunning);
    if (wasPending && cancelled && tasks != null) {
      tasks.host.handIn(cell::cancel);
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
