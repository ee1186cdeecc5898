package io.dueloop.net;

import io.dueloop.internal.LoopAccess;
import io.dueloop.internal.Workers;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Blocking work on another thread, for which a loop waits, and virtual time with it. */
final class Offload<T> {
  /** Apart, so that slow name servers hold up no handshake. */
  static final Executor RESOLVING = Workers.limitedTo(32);

  static final Executor HANDSHAKING =
      Workers.limitedTo(4 * Runtime.getRuntime().availableProcessors());

  private final LoopAccess access;
  private final CompletableFuture<T> outcome = new CompletableFuture<>();
  private boolean over;

  /** Exactly one of the two callbacks runs, on the loop, unless this is abandoned. */
  Offload(
      LoopAccess access,
      Executor pool,
      Callable<T> work,
      Consumer<T> done,
      Consumer<Throwable> failed) {
    this.access = access;
    access.addOutsideWork(1, true);
    outcome.whenComplete(
        (value, error) ->
            access.enqueueThreadsafe(
                () -> {
                  if (!over) {
                    abandon();
                    if (error == null) {
                      done.accept(value);
                    } else {
                      failed.accept(error);
                    }
                  }
                }));
    try {
      pool.execute(() -> perform(work));
    } catch (OutOfMemoryError noThread) {
      outcome.completeExceptionally(noThread);
    }
  }

  private void perform(Callable<T> work) {
    try {
      if (!outcome.isDone()) {
        outcome.complete(work.call());
      }
    } catch (Throwable error) {
      outcome.completeExceptionally(error);
    }
  }

  void abandon() {
    if (!over) {
      over = true;
      access.addOutsideWork(-1, true);
      outcome.cancel(false);
    }
  }
}
