package io.dueloop.task;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.CallSite;
import io.dueloop.internal.CurrentHost;
import io.dueloop.internal.Host;
import io.dueloop.internal.Log;
import io.dueloop.internal.Require;
import org.jspecify.annotations.Nullable;

/**
 * The state machine of a task, which follows asyncio's step for step. How its thread is suspended
 * and resumed is up to its {@link Strand}. Only the holder of the loop's baton may change it.
 */
final class Fiber<T extends @Nullable Object> extends Cell<T> {
  final Task<T> task = new Task<>(this);
  final Strand strand;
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
  @Nullable Cell<?> awaited;

  /** Whether a cancellation is on its way through this task, down to what it awaits. */
  boolean passingCancel;

  boolean inGroup;
  boolean cancelledByClose;

  /** Its neighbours in {@link LiveTasks}. */
  @Nullable Fiber<?> older;

  @Nullable Fiber<?> newer;

  /** Any thread may call this. The task's thread inherits from the caller's. */
  Fiber(Tasks tasks, @Nullable String name, Body<T, ?> body) {
    super(tasks);
    this.name = name;
    this.body = Require.given(body, "body");
    Fiber<?> parent = tasks.loop.inLoop() ? tasks.running : null;
    parentId = parent == null ? 0 : parent.id;
    id = tasks.nextId();
    site = tasks.loop.isDebug() ? new CallSite() : null;
    strand = tasks.newStrand(this);
    if (name != null) {
      strand.thread.setName(name);
    }
  }

  static Fiber<?> current() {
    Host host = CurrentHost.get();
    Fiber<?> fiber = host != null && host.tenant() instanceof Tasks tasks ? tasks.running : null;
    if (fiber == null) {
      throw new IllegalStateException(
          "This call works only inside a task, and "
              + (host == null
                  ? "thread " + Log.quote(Thread.currentThread().getName())
                  : "a callback")
              + " is not one. Start a task with Async.run, Async.spawn or Async.submit."
              + " A @LoopTest is a task unless it takes the EventLoop as a parameter.");
    }
    return fiber;
  }

  /** Makes it live, and queues its first step. */
  Task<T> start() {
    tasks().add(this);
    tasks().host.enqueue(step);
    return task;
  }

  /** Returns false if the task has ended instead, because it was cancelled before it began. */
  boolean beginStep() {
    awaited = null;
    if (!started && takeCancellation()) {
      end(null, new CancelledError());
      return false;
    }
    started = true;
    tasks().running = this;
    tasks().host.passBaton(strand.thread);
    return true;
  }

  /** The whole life of the task's thread. */
  void runBody() {
    T value = null;
    Throwable error = null;
    try {
      CurrentHost.set(tasks().host);
      value = requireNonNull(body).call();
      if (takeCancellation()) {
        error = new CancelledError();
      }
    } catch (Throwable thrown) {
      error = thrown;
    }
    end(value, error);
  }

  @SuppressWarnings("NullAway") // Without an error, value is what the body returned.
  void end(@Nullable T value, @Nullable Throwable error) {
    body = null;
    tasks().remove(this);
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

  /** On the task's thread: suspends unless the cell is done. It throws only if cancelled. */
  void waitUntilDone(Cell<?> cell) {
    if (cell == this) {
      throw new IllegalStateException(
          describe() + " awaits itself, which can never end. Await it from another task.");
    }
    if (!cell.isDone()) {
      suspend(cell);
    }
  }

  /** On the task's thread: ends the step. With no cell, the next one is queued at once. */
  void suspend(@Nullable Cell<?> cell) {
    tasks().host.checkSuspend();
    awaited = cell;
    boolean suspended;
    try {
      suspended = strand.suspend();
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
    if (takeCancellation()) {
      throw new CancelledError();
    }
    if (tasks().host.isGraceOver()) {
      throw new CancelledError("The loop is closing, and the grace period is over.");
    }
  }

  /** Called once the suspension is certain, so that one that fails leaves nothing to undo. */
  void suspended() {
    Cell<?> cell = awaited;
    if (cell == null) {
      tasks().host.enqueue(step);
      return;
    }
    cell.listen(step);
    if (tasks().host.isGraceOver()) {
      evict();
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

  private boolean takeCancellation() {
    return requests != null && requests.takeUndelivered();
  }

  /** Resumes it with a cancellation, whatever it awaits and however uncancellable it is. */
  void evict() {
    requests().undelivered = true;
    resumeAtOnce();
  }

  /** Queues its next step, if it is waiting in a line. */
  void resumeAtOnce() {
    Cell<?> cell = awaited;
    if (cell != null && cell.unlisten(step)) {
      tasks().host.enqueue(step);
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
    return name != null ? name : "task-" + id;
  }

  @Override
  String describe() {
    return "task " + Log.quote(name());
  }

  @Override
  public @Nullable CallSite site() {
    return site;
  }
}
