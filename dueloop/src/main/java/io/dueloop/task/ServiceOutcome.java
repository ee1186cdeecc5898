package io.dueloop.task;

import io.dueloop.internal.thread.Workers;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * How a {@link LoopService}'s main task ended, and the futures that callers have been given for
 * that. Completing those runs users' code, which may block, so it is a step of its own, for any
 * thread but the loop's.
 */
final class ServiceOutcome {
  private final Set<CompletableFuture<@Nullable Void>> futures = new LinkedHashSet<>();
  private boolean known;
  private @Nullable Throwable failure;

  /** The first call counts. Null is a success. */
  synchronized void set(@Nullable Throwable failure) {
    if (!known) {
      known = true;
      this.failure = failure;
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  synchronized CompletableFuture<@Nullable Void> newFuture() {
    CompletableFuture<@Nullable Void> future = new CompletableFuture<>();
    if (known) {
      complete(future, failure);
    } else {
      futures.add(future);
      future.whenComplete((value, error) -> forget(future));
    }
    return future;
  }

  @SuppressWarnings("CollectionUndefinedEquality") // It is found by identity.
  private synchronized void forget(CompletableFuture<?> future) {
    futures.remove(future);
  }

  /** After {@link #set}, on the loop. */
  synchronized void completeFuturesSoon() {
    if (!futures.isEmpty()) {
      Workers.POOL.execute(this::completeFutures);
    }
  }

  /** After {@link #set}. All futures are done on return, even if another thread is at it too. */
  void completeFutures() {
    List<CompletableFuture<@Nullable Void>> given;
    Throwable error;
    synchronized (this) {
      given = new ArrayList<>(futures);
      error = failure;
    }
    for (CompletableFuture<@Nullable Void> future : given) {
      complete(future, error);
    }
  }

  private static void complete(
      CompletableFuture<@Nullable Void> future, @Nullable Throwable failure) {
    if (failure == null) {
      future.complete(null);
    } else {
      future.completeExceptionally(failure);
    }
  }
}
