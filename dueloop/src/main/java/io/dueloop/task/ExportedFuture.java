package io.dueloop.task;

import static java.util.Objects.requireNonNullElse;

import io.dueloop.EventLoop;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of an awaitable, for other threads. Cancelling it cancels the awaitable. A failure
 * stays unseen until this future has passed it on.
 */
final class ExportedFuture<T extends @Nullable Object> extends LoopBoundFuture<T> {
  private final FutureState<T> future;
  private final @Nullable LoopTasks tasks;
  private final Runnable publisher = this::publish;
  private volatile @Nullable FailedOutcome published;
  private volatile boolean seen;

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
      tasks.engine.addCloseHook(publisher);
      future.listen(DoneListener.of(publisher));
    }
  }

  /** With the awaitable still pending, the loop is closing, and no outcome will come. */
  private void publish() {
    if (tasks != null && !tasks.isFinished()) {
      tasks.engine.removeCloseHook(publisher);
    }
    FailedOutcome failure = future.failure();
    if (!future.isDone() || future.isCancelled()) {
      super.cancel(false);
    } else if (failure == null) {
      complete(future.valueOrThrow());
    } else if (!isDone()) {
      published = failure;
      boolean awaited = seen || getNumberOfDependents() > 0;
      if (completeExceptionally(failure.error) && awaited) {
        failure.markSeenThreadsafe();
      }
    }
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    boolean wasPending = !isDone();
    boolean cancelled = super.cancel(mayInterruptIfRunning);
    if (wasPending && cancelled && tasks != null) {
      tasks.engine.enqueueThreadsafe(future::cancel);
    }
    return cancelled;
  }

  @Override
  ExportedFuture<?> root() {
    return this;
  }

  @Override
  void beforeBlocking() {
    super.beforeBlocking();
    if (tasks != null && !isDone()) {
      tasks.waiters.spinUntil(this::isDone);
    }
  }

  @Nullable EventLoop loop() {
    return tasks == null ? null : tasks.loop;
  }

  /** From any thread: somebody has the failure, or will get it if there is one. */
  void markSeen() {
    seen = true;
    FailedOutcome failure = published;
    if (failure != null) {
      failure.markSeenThreadsafe();
    }
  }

  @Override
  public T getNow(T valueIfAbsent) {
    markSeenIfDone();
    return super.getNow(valueIfAbsent);
  }

  @Override
  public boolean isCompletedExceptionally() {
    markSeenIfDone();
    return super.isCompletedExceptionally();
  }

  /** Overrides the method of Java 19 and later, which this code cannot call. */
  public Throwable exceptionNow() {
    try {
      if (isDone() && !isCancelled()) {
        join();
      }
    } catch (CompletionException failed) {
      return requireNonNullElse(failed.getCause(), failed);
    }
    throw new IllegalStateException("The future has not failed. Look at its state first.");
  }

  /** Another stage calls this before it makes itself depend on this one. */
  @Override
  public CompletableFuture<T> toCompletableFuture() {
    markSeen();
    return this;
  }

  @Override
  public CompletionStage<T> minimalCompletionStage() {
    markSeen();
    return super.minimalCompletionStage();
  }
}
