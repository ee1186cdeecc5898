package io.dueloop.task;

import static java.util.Objects.requireNonNull;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.internal.job.CallSite;
import io.dueloop.internal.util.Require;
import io.dueloop.internal.util.Sneaky;
import org.jspecify.annotations.Nullable;

/**
 * The state behind every {@link Awaitable}: an outcome that is set once, and the listeners that
 * then join the ready queue. Only the loop's owner may touch it.
 */
non-sealed class FutureState<T extends @Nullable Object> implements Awaitable<T> {
  private static final Object PENDING = new Object();
  private static final Object CANCELLED = new Object();

  /** Pending, as far as is known: see {@link #followLazily}. */
  private static final Object FOLLOWING = new Object();

  /** Null only for a gather of nothing, which is born done and belongs to no loop. */
  private final @Nullable LoopTasks tasks;

  /** One of the three markers, a {@link FailedOutcome}, or the value. */
  private @Nullable Object outcome = PENDING;

  /** The first in a ring of listeners. */
  private @Nullable DoneListener first;

  FutureState(@Nullable LoopTasks tasks) {
    this.tasks = tasks;
  }

  static <T extends @Nullable Object> FutureState<T> of(Awaitable<T> awaitable) {
    if (awaitable instanceof Task<T> task) {
      return task.state;
    }
    return awaitable instanceof Promise<T> promise
        ? promise.state
        : (FutureState<T>) Require.given(awaitable, "awaitable");
  }

  final LoopTasks tasks() {
    return tasks != null ? tasks : LoopTasks.of(EventLoop.current());
  }

  final boolean hasLoop() {
    return tasks != null;
  }

  final void check(String method) {
    if (tasks != null) {
      tasks.engine.check(method);
    }
  }

  final void checkBelongsTo(LoopTasks expected) {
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
    TaskState<?> caller = TaskState.current();
    checkBelongsTo(caller.tasks());
    caller.waitUntilDone(this);
    return valueOrThrow();
  }

  /** For a future that is done. It throws whatever was set, checked or not. */
  @SuppressWarnings({"unchecked", "NullAway"})
  final T valueOrThrow() {
    if (outcome == CANCELLED) {
      throw new CancelledError();
    }
    if (outcome instanceof FailedOutcome failure) {
      throw Sneaky.<RuntimeException>rethrow(failure.markSeen());
    }
    return (T) outcome;
  }

  @Override
  public final T resultNow() {
    check("resultNow");
    if (!isDone() || isCancelled() || outcome instanceof FailedOutcome) {
      throw new IllegalStateException(
          this + " has no result. Use await(), or look at isDone() and exceptionNow() first.",
          outcome instanceof FailedOutcome failure ? failure.markSeen() : null);
    }
    return valueOrThrow();
  }

  @Override
  public final Throwable exceptionNow() {
    check("exceptionNow");
    if (!isCancelled() && outcome instanceof FailedOutcome failure) {
      return failure.markSeen();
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
    return outcome != PENDING && (outcome != FOLLOWING || catchUp());
  }

  /**
   * For a future that takes its outcome from another, and does not want to be kept alive by that
   * one. While it has no listener, nobody needs to tell it: it asks {@link #lazySource} when it is
   * asked.
   */
  final void followLazily() {
    outcome = FOLLOWING;
  }

  /** After {@link #followLazily}: the future whose outcome this has by now, or else null. */
  @Nullable FutureState<T> lazySource() {
    return null;
  }

  /** After {@link #followLazily}: it has got its first listener, or lost its last. */
  void setWatched(boolean watched) {}

  private boolean catchUp() {
    FutureState<T> source = lazySource();
    if (source != null) {
      outcome = source.outcome;
    }
    return source != null;
  }

  @Override
  public final boolean isCancelled() {
    FailedOutcome failure = failure();
    return outcome == CANCELLED || (failure != null && failure.error instanceof CancelledError);
  }

  /**
   * The failure, if any. As in asyncio, that of a gather may be a part's {@link CancelledError},
   * which only {@link ReturnWhen#FIRST_EXCEPTION} can tell from a cancellation.
   */
  final @Nullable FailedOutcome failure() {
    return isDone() && outcome instanceof FailedOutcome failure ? failure : null;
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

  /** Takes the outcome of a future that is done. Seeing a failure on either counts for both. */
  final void copy(FutureState<T> source) {
    settle(source.outcome);
  }

  private boolean settle(@Nullable Object settled) {
    if (isDone()) {
      return false;
    }
    outcome = settled;
    while (first != null) {
      DoneListener listener = first;
      unlisten(listener);
      listener.futureIsDone(tasks().engine);
    }
    return true;
  }

  @Override
  public final Handle onDone(Runnable callback) {
    LoopTasks owner = tasks();
    Runnable prepared = owner.engine.scheduler.prepare(callback);
    owner.engine.checkMaySchedule("onDone");
    DoneCallback listener = new DoneCallback(this, owner, prepared);
    listen(listener);
    return listener;
  }

  /** Queues the listener when this is done, which may be now. */
  final void listen(DoneListener listener) {
    if (isDone()) {
      listener.futureIsDone(tasks().engine);
    } else if (first == null) {
      first = listener.link(listener, listener);
      if (outcome == FOLLOWING) {
        setWatched(true);
      }
    } else {
      listener.link(requireNonNull(first.previous), first);
    }
  }

  /** Returns false if the listener is not listening, for one because it has been queued. */
  final boolean unlisten(DoneListener listener) {
    DoneListener next = listener.next;
    if (next == null) {
      return false;
    }
    if (first == listener) {
      first = next == listener ? null : next;
    }
    listener.unlink();
    if (first == null && outcome == FOLLOWING) {
      setWatched(false);
    }
    return true;
  }

  final @Nullable DoneListener firstListener() {
    return first;
  }

  final @Nullable DoneListener lastListener() {
    return first == null ? null : first.previous;
  }

  /** Whether a task may still wait for this when a closing loop's grace period is over. */
  boolean outlastsGrace() {
    return false;
  }

  /** What this is, for messages. Any thread may ask. */
  String describe() {
    return "a promise";
  }

  /** As it fails: what this is, whose it is, and the cure, should nobody look at the failure. */
  String describeUnawaited() {
    String task = tasks().describeRunning();
    return describe()
        + (task == null ? "" : " that " + task + " failed")
        + " (await it, or call exceptionNow)";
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
