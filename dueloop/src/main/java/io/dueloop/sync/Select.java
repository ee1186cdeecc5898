package io.dueloop.sync;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.internal.job.InternalCallback;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.Require;
import io.dueloop.internal.wait.Awaits;
import io.dueloop.task.Awaitable;
import io.dueloop.task.CancelledError;
import io.dueloop.task.Promise;
import io.dueloop.task.Task;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Waits for one of several things, of which exactly one happens. The other branches take nothing,
 * put nothing and cancel nothing. It spawns no task.
 *
 * <pre>{@code
 * String line = new Select<String>()
 *     .onTake(queue, item -> "got " + item)
 *     .onTimeout(Duration.ofSeconds(5), () -> "nothing")
 *     .await();
 * }</pre>
 *
 * <p>Each {@code on} method adds a branch to this select and returns it, without suspending. Any
 * thread may build a select. After that, only tasks of the loop that its queues and awaitables
 * belong to may use it, and several may wait in it at once.
 *
 * <p>A branch's function cannot throw a checked exception. So let it return what it got, and do the
 * I/O after {@link #await}.
 *
 * @param <R> the result of each branch
 */
public final class Select<R extends @Nullable Object> {
  private final List<SelectBranch<R>> branches = new ArrayList<>();

  /** The shortest, since no other can happen. */
  private @Nullable TimeLimit<R> timeLimit;

  /** The index of the branch to try first, modulo their number. */
  private int turn;

  private record TimeLimit<R extends @Nullable Object>(long nanos, Supplier<R> then) {}

  /** A select with no branch yet. */
  public Select() {}

  /** Adds a branch that takes an item from the queue, and passes it to {@code then}. */
  public <T> Select<R> onTake(AsyncQueue<T> queue, Function<? super T, ? extends R> then) {
    branches.add(
        new SelectBranch.Take<T, R>(Require.given(queue, "queue"), Require.given(then, "then")));
    return this;
  }

  /** Adds a branch that puts the item into the queue, each time that the branch happens. */
  public <T> Select<R> onPut(AsyncQueue<T> queue, T item, Supplier<? extends R> then) {
    branches.add(
        new SelectBranch.Put<T, R>(
            Require.given(queue, "queue"),
            Require.given(item, "item"),
            Require.given(then, "then")));
    return this;
  }

  /**
   * Adds a branch that is ready from the time that the part has a value, failed or was cancelled.
   * The select never cancels the part. Its failure counts as seen only if {@code then} asks for it,
   * with {@link Awaitable#resultNow} or {@link Awaitable#exceptionNow}.
   */
  public <A extends Awaitable<?>> Select<R> onDone(A part, Function<? super A, ? extends R> then) {
    branches.add(
        new SelectBranch.Done<A, R>(Require.given(part, "part"), Require.given(then, "then")));
    return this;
  }

  /**
   * Adds a branch that happens if no other is ready once the limit has passed on the loop's clock,
   * counted from each call of {@link #await}. With a limit of zero or less, that call never
   * suspends. Of several limits the shortest counts, and of equal ones the first.
   */
  public Select<R> onTimeout(Duration limit, Supplier<? extends R> then) {
    long nanos = Nanos.of(Require.given(limit, "limit"));
    Require.given(then, "then");
    if (timeLimit == null || nanos < timeLimit.nanos()) {
      timeLimit = new TimeLimit<R>(nanos, then::get);
    }
    return this;
  }

  /**
   * Suspends until a branch is ready, unless one is, makes it happen, and returns what its function
   * returns. The function runs in the calling task and may suspend. If it throws, so does this, and
   * the branch has still happened.
   *
   * <p>It may be called again. Branches that are ready then take turns, beginning with the first. A
   * branch that is added meanwhile counts from the next call.
   *
   * @throws CancelledError if the task is cancelled while it waits; no branch has then happened
   * @throws QueueShutdownException if the turn comes to a queue that is shut down: for a put, or
   *     for a take when it is also empty
   * @throws IllegalStateException outside a task, or if there is no branch
   */
  public R await() {
    Task.current();
    if (branches.isEmpty() && timeLimit == null) {
      throw new IllegalStateException(
          "This select has no branch, so it would wait for ever. Add one with onTake, onPut, onDone"
              + " or onTimeout.");
    }
    branches.forEach(SelectBranch::checkCaller);
    Awaits.beforeTaking();
    return new Wait().choose().get();
  }

  /**
   * One call of {@link #await}. Being woken reserves nothing: the task makes a branch happen in its
   * own step, after the last point at which it can be cancelled. That is why no item is lost.
   */
  private final class Wait {
    private final EventLoop loop = EventLoop.current();
    private final int count = branches.size();
    private final @Nullable TimeLimit<R> limit = timeLimit;
    private final long deadline =
        limit == null ? Nanos.NEVER : Nanos.plus(loop.time(), limit.nanos());

    /** The index of the branch that happened, or -1. */
    private int chosen = -1;

    /** Makes one branch happen, and returns its function. */
    Supplier<R> choose() {
      Supplier<R> then = attemptInTurn();
      while (then == null) {
        then = suspendAndAttempt();
      }
      return then;
    }

    private @Nullable Supplier<R> attemptInTurn() {
      int start = turn;
      for (int offset = 0; offset < count; offset++) {
        int index = (start + offset) % count;
        turn = index + 1; // A branch that throws has had its turn too.
        Supplier<R> then = branches.get(index).attempt();
        if (then != null) {
          chosen = index;
          return then;
        }
      }
      turn = start;
      return limit != null && loop.time() >= deadline ? limit.then() : null;
    }

    /** Returns null if another task got there first. */
    private @Nullable Supplier<R> suspendAndAttempt() {
      Promise<Boolean> signal = new Promise<>(loop);
      List<SelectBranch.Watch> watches = new ArrayList<>(count);
      Handle timer =
          limit == null
              ? null
              : loop.callAt(deadline, InternalCallback.of(() -> signal.complete(true)));
      try {
        for (int index = 0; index < count; index++) {
          watches.add(branches.get(index).watch(signal));
        }
        Awaits.awaitUnchecked(signal);
        Awaits.beforeTaking();
        return attemptInTurn();
      } finally {
        signal.cancel(); // If it could not suspend, no queue may spend a wake-up on it.
        for (int index = 0; index < watches.size(); index++) {
          watches.get(index).end(index == chosen);
        }
        if (timer != null) {
          timer.cancel();
        }
      }
    }
  }
}
