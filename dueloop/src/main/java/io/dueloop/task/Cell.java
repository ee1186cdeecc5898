package io.dueloop.task;

import static java.util.Objects.requireNonNull;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.internal.CallSite;
import io.dueloop.internal.Require;
import io.dueloop.internal.Sneaky;
import io.dueloop.internal.Traced;
import org.jspecify.annotations.Nullable;

/**
 * The state behind every {@link Awaitable}: an outcome that is set once, and the line of listeners
 * that then join the ready queue. Only the loop's owner may touch it.
 */
non-sealed class Cell<T extends @Nullable Object> implements Awaitable<T> {
  private static final Object PENDING = new Object();
  private static final Object CANCELLED = new Object();

  /** Null only for a gather of nothing, which is born done and belongs to no loop. */
  private final @Nullable Tasks tasks;

  /** One of the two markers, a {@link Failure}, or the value. */
  private @Nullable Object outcome = PENDING;

  /** The first in a ring of listeners. */
  private @Nullable Listener first;

  Cell(@Nullable Tasks tasks) {
    this.tasks = tasks;
  }

  static <T extends @Nullable Object> Cell<T> of(Awaitable<T> awaitable) {
    if (awaitable instanceof Task<T> task) {
      return task.fiber;
    }
    return awaitable instanceof Promise<T> promise
        ? promise.cell
        : (Cell<T>) Require.given(awaitable, "awaitable");
  }

  final Tasks tasks() {
    return tasks != null ? tasks : Tasks.of(EventLoop.current());
  }

  final boolean hasLoop() {
    return tasks != null;
  }

  final void check(String method) {
    if (tasks != null) {
      tasks.host.check(method);
    }
  }

  final void checkBelongsTo(Tasks expected) {
    if (tasks != expected && tasks != null) {
      throw new IllegalStateException(
          describe()
              + " belongs to "
              + tasks.loop
              + ", not to "
              + expected.loop
              + ". Between loops, use toCompletableFuture() there and Async.await(...) here.");
    }
  }

  @Override
  public final T await() throws Exception {
    Fiber<?> caller = Fiber.current();
    checkBelongsTo(caller.tasks());
    caller.waitUntilDone(this);
    return valueOrThrow();
  }

  /** For a cell that is done. It throws whatever was set, checked or not. */
  @SuppressWarnings({"unchecked", "NullAway"})
  final T valueOrThrow() {
    if (outcome == CANCELLED) {
      throw new CancelledError();
    }
    if (outcome instanceof Failure failure) {
      throw Sneaky.<RuntimeException>rethrow(failure.see());
    }
    return (T) outcome;
  }

  @Override
  public final T resultNow() {
    check("resultNow");
    if (!isDone() || isCancelled() || outcome instanceof Failure) {
      throw new IllegalStateException(
          this + " has no result. Use await(), or look at isDone() and exceptionNow() first.",
          outcome instanceof Failure failure ? failure.see() : null);
    }
    return valueOrThrow();
  }

  @Override
  public final Throwable exceptionNow() {
    check("exceptionNow");
    if (outcome instanceof Failure failure && !isCancelled()) {
      return failure.see();
    }
    throw new IllegalStateException(
        this + " has no exception. Look at isDone(), isCancelled() and resultNow() first.");
  }

  @Override
  public final boolean cancel() {
    check("cancel");
    return !isDone() && requestCancel();
  }

  /** What {@link #cancel} does while this is pending. */
  boolean requestCancel() {
    return endCancelled();
  }

  @Override
  public final boolean isDone() {
    return outcome != PENDING;
  }

  @Override
  public final boolean isCancelled() {
    return outcome == CANCELLED
        || (outcome instanceof Failure failure && failure.error instanceof CancelledError);
  }

  /**
   * The failure, if any. As in asyncio, that of a gather may be a part's {@link CancelledError},
   * which only {@link ReturnWhen#FIRST_EXCEPTION} can tell from a cancellation.
   */
  final @Nullable Failure failure() {
    return outcome instanceof Failure failure ? failure : null;
  }

  final boolean complete(T value) {
    return settle(value);
  }

  final boolean fail(Throwable error) {
    if (isDone()) {
      return false;
    }
    return settle(tasks().unseen.track(this, error));
  }

  final boolean endCancelled() {
    return settle(CANCELLED);
  }

  /** Takes the outcome of a cell that is done. Seeing a failure on either counts for both. */
  final void copy(Cell<T> source) {
    settle(source.outcome);
  }

  private boolean settle(@Nullable Object settled) {
    if (isDone()) {
      return false;
    }
    outcome = settled;
    while (first != null) {
      Listener listener = first;
      unlisten(listener);
      tasks().host.enqueue(listener);
    }
    return true;
  }

  @Override
  public final Handle onDone(Runnable callback) {
    Require.given(callback, "callback");
    Tasks owner = tasks();
    owner.host.admit("onDone");
    DoneCallback listener =
        new DoneCallback(this, owner, owner.loop.isDebug() ? new Traced(callback) : callback);
    listen(listener);
    return listener;
  }

  /** Queues the listener when this is done, which may be now. */
  final void listen(Listener listener) {
    if (isDone()) {
      tasks().host.enqueue(listener);
    } else if (first == null) {
      first = listener.link(listener, listener);
    } else {
      listener.link(requireNonNull(first.previous), first);
    }
  }

  /** Returns false if the listener is not in line, for one because it has been queued. */
  final boolean unlisten(Listener listener) {
    Listener next = listener.next;
    if (next == null) {
      return false;
    }
    if (first == listener) {
      first = next == listener ? null : next;
    }
    listener.unlink();
    return true;
  }

  /** What this is, for messages. Any thread may ask. */
  String describe() {
    return "a promise";
  }

  /** Where it was made, if that was recorded. */
  public @Nullable CallSite site() {
    return null;
  }

  @Override
  public final String toString() {
    String state = !isDone() ? "pending" : isCancelled() ? "cancelled" : "done";
    return describe() + " (" + (failure() == null || isCancelled() ? state : "failed") + ")";
  }
}
