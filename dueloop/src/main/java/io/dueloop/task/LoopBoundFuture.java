package io.dueloop.task;

import io.dueloop.EventLoop;
import java.lang.ref.WeakReference;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A future that cannot complete until a loop has done something, so that loop must not block on it.
 */
abstract class LoopBoundFuture<T extends @Nullable Object> extends CompletableFuture<T> {
  /**
   * The future that the loop completes: this one, or the one that it depends on. It may be null
   * once that is done.
   */
  abstract @Nullable ExportedFuture<?> root();

  @Override
  public <U extends @Nullable Object> CompletableFuture<U> newIncompleteFuture() {
    ExportedFuture<?> root = root();
    if (root != null) {
      root.markSeen();
    }
    return new Dependent<>(root);
  }

  @Override
  public T get() throws InterruptedException, ExecutionException {
    beforeBlocking();
    try {
      return super.get();
    } finally {
      markSeenIfDone();
    }
  }

  @Override
  public T get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    if (timeout > 0) {
      beforeBlocking();
    }
    try {
      return super.get(timeout, unit);
    } catch (ExecutionException failed) {
      markSeenIfDone();
      throw failed;
    }
  }

  @Override
  public T join() {
    beforeBlocking();
    try {
      return super.join();
    } finally {
      markSeenIfDone();
    }
  }

  final void markSeenIfDone() {
    ExportedFuture<?> root = root();
    if (root != null && isDone()) {
      root.markSeen();
    }
  }

  void beforeBlocking() {
    ExportedFuture<?> root = root();
    EventLoop loop = root == null || root.isDone() ? null : root.loop();
    if (!isDone() && loop != null && loop.inLoop()) {
      throw new IllegalStateException(
          "Waiting for this future would block "
              + loop
              + ", which has to complete it. In a task, use Async.await(future).");
    }
  }

  private static final class Dependent<T extends @Nullable Object> extends LoopBoundFuture<T> {
    /**
     * The loop keeps it while it is pending. Later, this must keep neither its result nor the loop.
     */
    private final WeakReference<ExportedFuture<?>> root;

    Dependent(@Nullable ExportedFuture<?> root) {
      this.root = new WeakReference<>(root);
    }

    @Override
    @Nullable ExportedFuture<?> root() {
      return root.get();
    }
  }
}
