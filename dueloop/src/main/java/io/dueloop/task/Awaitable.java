package io.dueloop.task;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.internal.util.Require;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * An outcome that may not be there yet: a value, an exception or a cancellation. It is asyncio's
 * future. It belongs to one loop, and only that loop's owner may use it; {@link
 * #toCompletableFuture} is the way out to other threads.
 *
 * <p>A failure that nobody awaits or asks for goes to the loop's exception handler, once, when the
 * loop closes at the latest.
 *
 * @param <T> the value
 */
public sealed interface Awaitable<T extends @Nullable Object> permits Promise, Task, FutureState {
  /**
   * Suspends the calling task until this is done, if it is not yet, and returns the value.
   * Cancelling the caller meanwhile cancels this too; {@link #shield} prevents that.
   *
   * @throws Exception the original exception, if this failed
   * @throws CancelledError if this or the caller was cancelled
   * @throws IllegalStateException outside a task of this awaitable's loop, or if the await is part
   *     of a deadlock: a cycle of awaits, or one inside a lock that blocks the loop
   */
  default T await() throws Exception {
    return FutureState.of(this).await();
  }

  /**
   * The value, without waiting.
   *
   * @throws IllegalStateException if this is pending, failed or was cancelled
   */
  default T resultNow() {
    return FutureState.of(this).resultNow();
  }

  /**
   * The exception, without waiting.
   *
   * @throws IllegalStateException if this is pending, has a value or was cancelled
   */
  default Throwable exceptionNow() {
    return FutureState.of(this).exceptionNow();
  }

  /**
   * Requests cancellation. A promise is cancelled at once. A task gets a {@link CancelledError} at
   * its await, and ends as cancelled if it lets that escape.
   *
   * @return whether the request was accepted; false once this is done
   */
  default boolean cancel() {
    return FutureState.of(this).cancel();
  }

  /**
   * Whether this has a value, failed or was cancelled.
   *
   * <p>It does not check its caller's thread. Other threads should use {@link
   * #toCompletableFuture}.
   */
  default boolean isDone() {
    return FutureState.of(this).isDone();
  }

  /** Whether this ended by cancellation. */
  default boolean isCancelled() {
    return FutureState.of(this).isCancelled();
  }

  /** Runs a callback in the iteration after this is done, and never within this call. */
  default Handle onDone(Runnable callback) {
    return FutureState.of(this).onDone(callback);
  }

  /**
   * An awaitable with the same outcome, whose cancellation spares this one.
   *
   * <p>In virtual time, a dropped shield around another shield stays in memory until the inner
   * awaitable ends.
   */
  default Awaitable<T> shield() {
    return isDone() ? this : Shield.around(FutureState.of(this));
  }

  /**
   * The outcome as a future for any thread. Cancelling the future cancels this; closing the loop
   * cancels the future. Blocking on it, or on a stage that depends on it, from the loop throws
   * instead of hanging.
   *
   * <p>A failure counts as seen once the future has given it to a caller or has a dependent stage.
   * {@code allOf} and {@code anyOf} count only if they are called before it fails.
   */
  default CompletableFuture<T> toCompletableFuture() {
    FutureState<T> future = FutureState.of(this);
    future.check("toCompletableFuture");
    ExportedFuture<T> exported = new ExportedFuture<>(future);
    exported.follow();
    return exported;
  }

  /**
   * The values of all the parts, in their order: asyncio's {@code gather}. The first part to fail
   * or be cancelled ends it in the same way, and the others go on. A failure of one of them before
   * that outcome can be seen is added to it as suppressed. A later one is like any other: it goes
   * to the exception handler unless somebody awaits that part. Cancelling it cancels every part.
   * This call does not suspend.
   */
  static <T extends @Nullable Object> Awaitable<List<T>> all(
      Collection<? extends Awaitable<? extends T>> parts) {
    return Gather.<Awaitable<? extends T>, T>of(parts, true, Awaitable::resultNow);
  }

  /**
   * The parts themselves, in their order, once all are done in whatever way. Their failures count
   * as seen. Cancelling it cancels every part. This call does not suspend.
   */
  static <A extends Awaitable<?>> Awaitable<List<A>> allSettled(Collection<? extends A> parts) {
    return Gather.<A, A>of(parts, false, part -> part);
  }

  /**
   * The outcome of a stage that any thread may complete, on the loop that runs this code.
   * Cancelling it calls {@code cancel(true)} on the stage. Until then the loop is not idle.
   *
   * @throws IllegalStateException outside a callback or a task
   */
  static <T extends @Nullable Object> Awaitable<T> from(CompletionStage<T> stage) {
    return ForeignFuture.from(LoopTasks.of(EventLoop.current()), Require.given(stage, "stage"));
  }
}
