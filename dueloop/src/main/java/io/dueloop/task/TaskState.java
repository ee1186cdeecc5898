package io.dueloop.task;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.job.CallSite;
import io.dueloop.internal.job.Propagation;
import io.dueloop.internal.loop.CurrentLoop;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.loop.HeldBack;
import io.dueloop.internal.thread.Baton;
import io.dueloop.internal.thread.Steppable;
import io.dueloop.internal.thread.TaskThread;
import io.dueloop.internal.util.Jdk;
import io.dueloop.internal.util.Log;
import io.dueloop.internal.util.Require;
import io.dueloop.internal.util.ThreadNames;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * The state machine of a task, which follows asyncio's step for step. How its thread is suspended
 * and resumed is up to its {@link TaskThread}. Only the holder of the loop's baton may change it.
 *
 * <pre>
 * new --start--&gt; ready --beginStep--&gt; running --the body returns or throws--&gt; done
 *                  ^                     |
 *                  +----- suspended &lt;----+
 * </pre>
 *
 * <p>A ready task has its {@link Step} in the ready queue. A suspended one has it among the
 * listeners of {@link #awaited}. A task that is cancelled before its first step goes from ready to
 * done. One that is {@link HeldBack} begins as suspended.
 */
final class TaskState<T extends @Nullable Object> extends DependentFuture<T> implements Steppable {
  final Task<T> handle = new Task<>(this);
  final TaskThread taskThread;
  final long id;

  /** The id of the task that spawned this one, or 0. A reference would keep ended tasks alive. */
  final long parentId;

  private final @Nullable String name;
  private final @Nullable CallSite site;
  private final Step step = new Step(this);
  private @Nullable Body<T, ?> body;
  private boolean started;

  /** Made when first needed, which for most tasks is never. */
  private @Nullable CancelRequests requests;

  /** What it is suspended on, until its next step begins. Null if it only yields. */
  @Nullable FutureState<?> awaited;

  /** What its present await is to throw, because it is part of a deadlock. */
  private @Nullable IllegalStateException refusal;

  /** Its place among the suspects of {@link AwaitCycles}. */
  int suspectIndex = AwaitCycles.CLEARED;

  /** The task that runs its group and so waits for it, until it has ended. */
  @Nullable TaskState<?> groupOwner;

  boolean cancelledByClose;

  /** Whether {@link Task#current} has returned it, so that its own code may have kept it. */
  boolean handedOut;

  /** Its neighbours in {@link LiveTasks}. */
  @Nullable TaskState<?> older;

  @Nullable TaskState<?> newer;

  /** Any thread may call this. The task's thread inherits from the caller's. */
  TaskState(LoopTasks tasks, @Nullable String name, Body<T, ?> body) {
    super(tasks);
    this.name = name;
    TaskState<?> spawner = tasks.loop.inLoop() ? tasks.running() : null;
    if (body instanceof HeldBack<?> held) {
      this.body = body;
      awaited = FutureState.of((Awaitable<?>) held.until());
      parentId = spawner == null ? 0 : spawner.parentId;
    } else {
      this.body = inContext(tasks.engine.propagation, Require.given(body, "body"));
      parentId = spawner == null ? 0 : spawner.id;
    }
    id = tasks.nextId();
    site = tasks.loop.isDebug() ? new CallSite() : null;
    taskThread = tasks.newThread(this);
    if (name != null) {
      taskThread.thread().setName(name);
    }
  }

  private static <T extends @Nullable Object> Body<T, ?> inContext(
      Propagation propagation, Body<T, ?> body) {
    if (propagation == Propagation.NONE) {
      return body;
    }
    Callable<T> wrapped = propagation.<T>aroundCall(body::call);
    return (Body<T, Exception>) wrapped::call;
  }

  static TaskState<?> current() {
    Engine engine = CurrentLoop.get();
    if (engine != null) {
      engine.ownership.awaitTurn(true);
    }
    TaskState<?> task =
        engine != null && engine.taskLifecycle() instanceof LoopTasks tasks
            ? tasks.running()
            : null;
    if (task == null) {
      throw new IllegalStateException(
          "This call works only inside a task, and "
              + (engine == null
                  ? ThreadNames.describe(Thread.currentThread())
                  : "on " + engine.loop + " a callback")
              + " is not one. Start a task with Async.run, Async.spawn or Async.submit."
              + " A @LoopTest is a task unless it takes the EventLoop as a parameter.");
    }
    return task;
  }

  /** Makes it live, and queues its first step, unless that is held back. */
  Task<T> start() {
    tasks().add(this);
    suspended();
    return handle;
  }

  /** Other threads get a recent answer. */
  boolean hasStarted() {
    return started;
  }

  @Override
  public Baton baton() {
    return tasks().baton;
  }

  @Override
  public boolean beginStep() {
    FutureState<?> future = awaited;
    awaited = null;
    if (suspectIndex != AwaitCycles.CLEARED) {
      tasks().cycles.clear(this);
    }
    if (!started && (takeCancellation() || (future != null && future.isCancelled()))) {
      leave();
      endCancelled();
      return false;
    }
    started = true;
    baton().passTo(taskThread);
    return true;
  }

  @Override
  public void runBody() {
    T value = null;
    Throwable error = null;
    try {
      CurrentLoop.set(tasks().engine);
      value = requireNonNull(body).call();
      tasks().engine.ownership.awaitTurn(false);
      if (takeCancellation()) {
        error = new CancelledError();
      }
    } catch (Throwable thrown) {
      tasks().engine.ownership.awaitTurn(false);
      error = thrown;
    }
    end(value, error);
  }

  @Override
  public void failToStart(OutOfMemoryError error) {
    end(null, error);
  }

  @SuppressWarnings("NullAway") // Without an error, value is what the body returned.
  private void end(@Nullable T value, @Nullable Throwable error) {
    leave();
    if (error == null) {
      complete(value);
    } else if (error instanceof CancelledError cancelled) {
      Diagnostics.checkCancellation(this, cancelled);
      endCancelled();
    } else {
      Diagnostics.noteSpawnSite(this, error);
      fail(error);
    }
  }

  private void leave() {
    body = null;
    tasks().remove(this);
  }

  /** On the task's thread: suspends unless the future is done. It throws only if cancelled. */
  void waitUntilDone(FutureState<?> future) {
    if (future == this) {
      throw new IllegalStateException(
          describe() + " awaits itself, which can never end. Await it from another task.");
    }
    if (!future.isDone()) {
      suspend(future);
    }
  }

  /** On the task's thread: ends the step. With no future, the next one is queued at once. */
  void suspend(@Nullable FutureState<?> future) {
    tasks().engine.channels.beforeSuspend();
    if (tasks().loop.isDebug()) {
      Diagnostics.refuseAwaitInLock(this);
    }
    awaited = future;
    boolean suspended;
    try {
      suspended = taskThread.suspend();
    } finally {
      awaited = null;
    }
    if (!suspended) {
      throw new IllegalStateException(
          describe()
              + " cannot await here, because its thread is pinned: it is in a class initializer,"
              + " a native call or (before Java 24) a synchronized block. Await outside of that,"
              + " and use AsyncLock in place of synchronized.");
    }
    if (refusal != null) {
      IllegalStateException error = refusal;
      refusal = null;
      error.fillInStackTrace();
      throw error;
    }
    if (takeCancellation()) {
      throw new CancelledError();
    }
    if (tasks().engine.isGraceOver()) {
      throw new CancelledError("The loop is closing, and the grace period is over.");
    }
  }

  /** Called once the suspension is certain, so that one that fails leaves nothing to undo. */
  @Override
  public void suspended() {
    FutureState<?> future = awaited;
    if (future == null) {
      tasks().engine.enqueue(step);
      return;
    }
    future.listen(step);
    tasks().cycles.suspended(this, future);
    if (tasks().engine.isGraceOver() && !future.outlastsGrace()) {
      forceCancellation();
    } else if (takeCancellation()) {
      Cancellation.deliver(this);
    }
  }

  CancelRequests requests() {
    if (requests == null) {
      requests = new CancelRequests(null);
    }
    return requests;
  }

  int cancelling() {
    return requests == null ? 0 : requests.total();
  }

  /** On the task's thread. See {@code TaskLifecycle.isCallerAsNew}. */
  boolean isAsNew() {
    Thread thread = taskThread.thread();
    return !handedOut
        && cancelling() == 0
        && !thread.isInterrupted()
        && !Jdk.mayHaveThreadLocals(thread);
  }

  private boolean takeCancellation() {
    return requests != null && requests.takeUndelivered();
  }

  /** Resumes it with a cancellation, whatever it awaits and however uncancellable it is. */
  void forceCancellation() {
    requests().undelivered = true;
    resumeAtOnce();
  }

  /** Has its present await throw the error at its next step. */
  void refuseAwait(IllegalStateException error) {
    refusal = error;
  }

  boolean isRefused() {
    return refusal != null;
  }

  /**
   * As {@link #refuseAwait}, for a caller that runs that step itself. Returns false, having done
   * nothing, unless the task is suspended.
   */
  boolean refuseAwaitOutOfTurn(IllegalStateException error) {
    FutureState<?> future = awaited;
    if (!((future != null && future.unlisten(step)) || tasks().engine.iteration.disarm(step))) {
      return false;
    }
    refuseAwait(error);
    return true;
  }

  @Override
  List<? extends Awaitable<?>> dependencies() {
    FutureState<?> future = awaited;
    return future == null ? List.of() : List.of(future);
  }

  @Override
  public void resumeAtOnce() {
    FutureState<?> future = awaited;
    if (future != null && future.unlisten(step)) {
      tasks().engine.enqueue(step);
    }
  }

  @Override
  boolean requestCancel() {
    Cancellation.request(this, requests().outermost());
    return true;
  }

  <V extends @Nullable Object, E extends Exception> V uncancellable(Body<V, E> cleanUp) throws E {
    CancelRequests outer = requests();
    requests = new CancelRequests(outer);
    try {
      return cleanUp.call();
    } finally {
      requests = outer;
    }
  }

  String name() {
    return nameOf(name, id);
  }

  static String nameOf(@Nullable String given, long id) {
    return given != null ? given : "task-" + id;
  }

  /** What a future that this task makes may remember of it. */
  Creator asCreator() {
    return new Creator(name, id);
  }

  @Override
  String describe() {
    return "task " + Log.quote(name());
  }

  @Override
  String describeUnawaited() {
    return describe() + " (await it, or spawn it in a TaskGroup)";
  }

  @Override
  public @Nullable CallSite site() {
    return site;
  }
}
