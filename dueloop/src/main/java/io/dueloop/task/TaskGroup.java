package io.dueloop.task;

import io.dueloop.internal.util.Require;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tasks that cannot outlive a block.
 *
 * <pre>{@code
 * TaskGroup.run(group -> {
 *   group.spawn(() -> fetch(first));
 *   group.spawn(() -> fetch(second));
 * });
 * }</pre>
 *
 * <p>The block is left once all its children have ended. If a child or the block fails, the rest
 * are cancelled, in the order of their creation, and all failures arrive as one {@link
 * TaskGroupException}. Cancelling the task that runs the block cancels the children too. Only the
 * loop's owner may use a group.
 */
public final class TaskGroup {
  /** A block with no result. */
  @FunctionalInterface
  public interface Scope {
    /** Runs the block, which may spawn in the given group. */
    void run(TaskGroup group) throws Exception;
  }

  /**
   * A block with a result.
   *
   * @param <T> the result
   */
  @FunctionalInterface
  public interface ValueScope<T extends @Nullable Object> {
    /** Runs the block, which may spawn in the given group. */
    T call(TaskGroup group) throws Exception;
  }

  private final CancelScope cancelScope = new CancelScope();
  private final TaskState<?> parent = cancelScope.task;
  private final Set<TaskState<?>> children = new LinkedHashSet<>();
  private final List<Throwable> failures = new ArrayList<>();
  private @Nullable FutureState<@Nullable Void> emptied;
  private boolean leaving;
  private boolean cancelledChildren;

  /** Whether the wait for the children was refused. Their failures are then unawaited ones. */
  private boolean abandoned;

  private TaskGroup() {}

  /**
   * Runs a block of the calling task, and then suspends until its children have ended.
   *
   * @throws TaskGroupException if the block or any child failed
   * @throws IllegalStateException outside a task
   */
  public static void run(Scope scope) {
    Require.given(scope, "scope");
    call(
        group -> {
          scope.run(group);
          return true;
        });
  }

  /**
   * As {@link #run}, for a block with a result. That is null if {@link #cancel} cut the block
   * short.
   */
  public static <T extends @Nullable Object> @Nullable T call(ValueScope<T> scope) {
    Require.given(scope, "scope");
    TaskGroup group = new TaskGroup();
    T value = null;
    Throwable thrown = null;
    try {
      value = scope.call(group);
    } catch (Throwable error) {
      thrown = error;
    }
    group.leave(thrown);
    return value;
  }

  /**
   * Starts a child, as {@link Async#spawn} does.
   *
   * @throws IllegalStateException if the group has begun to cancel its children, or has ended
   */
  public <T extends @Nullable Object> Task<T> spawn(Body<T, ?> body) {
    return add(null, body);
  }

  /** As {@link #spawn(Body)}, with a name for reports. */
  public <T extends @Nullable Object> Task<T> spawn(String name, Body<T, ?> body) {
    return add(Require.given(name, "name"), body);
  }

  /** As {@link #spawn(Body)}, with no result. */
  public Task<@Nullable Void> spawn(Action<?> body) {
    return spawn(Async.valueless(body));
  }

  /** As {@link #spawn(String, Body)}, with no result. */
  public Task<@Nullable Void> spawn(String name, Action<?> body) {
    return spawn(name, Async.valueless(body));
  }

  private <T extends @Nullable Object> Task<T> add(@Nullable String name, Body<T, ?> body) {
    parent.check("spawn");
    if (cancelledChildren || hasEnded()) {
      throw new IllegalStateException(
          "This task group "
              + (hasEnded() ? "has ended" : "is cancelling its tasks")
              + ", and takes no new one. Open another group, or use Async.spawn.");
    }
    Task<T> task = parent.tasks().spawn(name, body);
    TaskState<T> child = task.state;
    child.groupOwner = parent;
    // The parent may be waiting already, and what an explored future waits for must be explored.
    child.explored = emptied != null;
    children.add(child);
    child.listen(DoneListener.internal(() -> notice(child)));
    return task;
  }

  /**
   * Cancels the children and the block, for when the rest of the work is not needed. The group then
   * ends without an error, unless there were failures. It does nothing once the group has ended.
   */
  public void cancel() {
    parent.check("cancel");
    if (!hasEnded()) {
      abort();
    }
  }

  private boolean hasEnded() {
    return leaving && children.isEmpty();
  }

  private void notice(TaskState<?> child) {
    children.remove(child);
    child.groupOwner = null;
    if (children.isEmpty() && emptied != null) {
      emptied.complete(null);
    }
    FailedOutcome failure = child.failure();
    if (failure != null && !parent.isDone() && !abandoned) {
      failures.add(failure.markSeen());
      abort();
    }
  }

  private void abort() {
    if (!cancelledChildren) {
      cancelChildren();
      cancelScope.cancel();
    }
  }

  private void cancelChildren() {
    if (!cancelledChildren) {
      cancelledChildren = true;
      if (!children.isEmpty()) {
        Cancellation.requestAll(parent.tasks(), List.copyOf(children));
      }
    }
  }

  private void leave(@Nullable Throwable thrown) {
    leaving = true;
    if (thrown != null) {
      cancelChildren();
    }
    CancelledError cancelled = awaitChildren(thrown);
    boolean endsHere = cancelScope.leave();
    if (thrown != null && !(thrown instanceof CancelledError)) {
      failures.add(thrown);
    }
    if (cancelled != null && (endsHere || !failures.isEmpty())) {
      Diagnostics.reportFailedCleanUp(parent, cancelled);
    }
    if (!failures.isEmpty()) {
      cancelScope.redeliverOthers();
      throw new TaskGroupException("a task group", failures);
    }
    if (cancelled != null && !endsHere) {
      throw cancelled;
    }
  }

  /** Returns the first cancellation: the block's, or one that came while waiting. */
  private @Nullable CancelledError awaitChildren(@Nullable Throwable thrown) {
    CancelledError first = thrown instanceof CancelledError own ? own : null;
    while (!children.isEmpty()) {
      emptied = new Emptied(parent.tasks());
      try {
        parent.suspend(emptied);
        emptied.valueOrThrow();
      } catch (CancelledError cancelled) {
        first = first == null ? cancelled : first;
        cancelChildren();
      } catch (IllegalStateException refused) {
        abandoned = true;
        cancelChildren();
        cancelScope.leave();
        failures.forEach(refused::addSuppressed);
        if (thrown != null) {
          refused.addSuppressed(thrown);
        }
        throw refused;
      }
    }
    return first;
  }

  /**
   * What the parent awaits. After the grace period, it still waits for its children to unwind:
   * waking it in each iteration would cost the square of the depth to which groups are nested.
   */
  private final class Emptied extends DependentFuture<@Nullable Void> {
    Emptied(LoopTasks tasks) {
      super(tasks);
    }

    @Override
    Set<TaskState<?>> dependencies() {
      return children;
    }

    @Override
    boolean outlastsGrace() {
      return true;
    }
  }
}
