package io.dueloop.task;

import io.dueloop.EventLoop;
import io.dueloop.MissedTicks;
import io.dueloop.internal.executor.ExecutorView;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.loop.Ticks;
import io.dueloop.internal.thread.CallPool;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.Require;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Starts tasks, and suspends them: the functions of Python's {@code asyncio} module.
 *
 * <pre>{@code
 * Async.run(() -> {
 *   Task<String> page = Async.spawn(() -> Async.toThread(() -> download(url)));
 *   System.out.println(Async.waitFor(page, Duration.ofSeconds(5)));
 * });
 * }</pre>
 *
 * <p>All methods but {@code run}, {@code spawn}, {@code submit} and {@code setToThreadLimit} are
 * for tasks only, and throw {@link IllegalStateException} anywhere else. Where one suspends, it
 * throws {@link CancelledError} if the task is cancelled. Each method that takes a {@link Body} has
 * a twin for an {@link Action}, which has no result, except {@code race} and those that take a
 * consumer of results.
 */
public final class Async {
  private Async() {}

  /**
   * Runs {@code main} as a task on a new loop, closes the loop, and returns main's result or throws
   * its exception. Call it from any thread that is not on a loop.
   *
   * <p>Ctrl-C, SIGTERM or an interrupt cancels main, and gives it the loop's {@linkplain
   * EventLoop.Builder#shutdownGrace grace period} to clean up: by default, 5 seconds after its
   * servers have drained. This then throws main's {@link CancelledError}; after an interrupt, the
   * flag stays set. After a signal, the JVM waits a bounded time for the calling thread to unwind,
   * and then exits with the signal's usual status. A second Ctrl-C names the tasks that are left,
   * and halts the JVM.
   */
  public static <T extends @Nullable Object, E extends Exception> T run(Body<T, E> main) throws E {
    return run(EventLoop.builder(), main);
  }

  /** As {@link #run(Body)}, with no result. */
  public static <E extends Exception> void run(Action<E> main) throws E {
    run(valueless(main));
  }

  /** As {@link #run(Body)}, on a new loop with the builder's settings. */
  public static <T extends @Nullable Object, E extends Exception> T run(
      EventLoop.Builder loop, Body<T, E> main) throws E {
    Require.given(main, "main");
    EventLoop built = Require.given(loop, "loop").build();
    try (built) { // The run closes it, but capturing main's context may throw before that.
      return new MainRun<>(built, main).run(built::close);
    }
  }

  /** As {@link #run(EventLoop.Builder, Body)}, with no result. */
  public static <E extends Exception> void run(EventLoop.Builder loop, Action<E> main) throws E {
    run(loop, valueless(main));
  }

  /**
   * As {@link #run(Body)}, on a loop that is not running. It leaves the loop open, with any other
   * tasks suspended.
   *
   * @throws IllegalStateException if the loop is stopped before main has ended
   */
  public static <T extends @Nullable Object, E extends Exception> T run(
      EventLoop loop, Body<T, E> main) throws E {
    return new MainRun<>(loop, main).run(() -> {});
  }

  /** As {@link #run(EventLoop, Body)}, with no result. */
  public static <E extends Exception> void run(EventLoop loop, Action<E> main) throws E {
    run(loop, valueless(main));
  }

  /**
   * Starts a task on the loop that runs this code. Its first step is in the next iteration; this
   * does not suspend, so a callback may call it too.
   */
  public static <T extends @Nullable Object> Task<T> spawn(Body<T, ?> body) {
    return spawn(EventLoop.current(), body);
  }

  /** As {@link #spawn(Body)}, with a name for reports. */
  public static <T extends @Nullable Object> Task<T> spawn(String name, Body<T, ?> body) {
    return spawn(EventLoop.current(), name, body);
  }

  /** As {@link #spawn(Body)}, for the loop's owner, even between runs. */
  public static <T extends @Nullable Object> Task<T> spawn(EventLoop loop, Body<T, ?> body) {
    return LoopTasks.of(loop).spawn(null, body);
  }

  /** As {@link #spawn(EventLoop, Body)}, with a name for reports. */
  public static <T extends @Nullable Object> Task<T> spawn(
      EventLoop loop, String name, Body<T, ?> body) {
    return LoopTasks.of(loop).spawn(Require.given(name, "name"), body);
  }

  /** As {@link #spawn(Body)}, with no result. */
  public static Task<@Nullable Void> spawn(Action<?> body) {
    return spawn(valueless(body));
  }

  /** As {@link #spawn(String, Body)}, with no result. */
  public static Task<@Nullable Void> spawn(String name, Action<?> body) {
    return spawn(name, valueless(body));
  }

  /** As {@link #spawn(EventLoop, Body)}, with no result. */
  public static Task<@Nullable Void> spawn(EventLoop loop, Action<?> body) {
    return spawn(loop, valueless(body));
  }

  /** As {@link #spawn(EventLoop, String, Body)}, with no result. */
  public static Task<@Nullable Void> spawn(EventLoop loop, String name, Action<?> body) {
    return spawn(loop, name, valueless(body));
  }

  /**
   * Starts a task from any thread. Cancelling the future cancels the task, and the future is
   * cancelled if the task is, as when the loop closes.
   *
   * <p>A failure that nobody asks the future for is reported, as for {@link
   * Awaitable#toCompletableFuture}.
   *
   * @throws RejectedExecutionException if the loop is closed, or is closing and the caller is not
   *     on it
   */
  public static <T extends @Nullable Object> CompletableFuture<T> submit(
      EventLoop loop, Body<T, ?> body) {
    TaskState<T> task = new TaskState<>(LoopTasks.of(loop), null, body);
    ExportedFuture<T> future = new ExportedFuture<>(task);
    loop.execute(new Submission(task, future));
    return future;
  }

  /** As {@link #submit(EventLoop, Body)}, with no result. */
  public static CompletableFuture<@Nullable Void> submit(EventLoop loop, Action<?> body) {
    return submit(loop, valueless(body));
  }

  /** Suspends for at least this long on the loop's clock. Zero or less is {@link #yieldNow}. */
  public static void sleep(Duration duration) {
    TaskState<?> task = TaskState.current();
    long nanos = Nanos.of(Require.given(duration, "duration"));
    if (nanos <= 0) {
      task.suspend(null);
    } else {
      Sleep.until(task, Nanos.plus(task.tasks().loop.time(), nanos));
    }
  }

  /** Suspends until {@link EventLoop#time} reaches {@code when}; a past one is a mere yield. */
  public static void sleepUntil(long when) {
    TaskState<?> task = TaskState.current();
    if (when <= task.tasks().loop.time()) {
      task.suspend(null);
    } else {
      Sleep.until(task, when);
    }
  }

  /** Suspends until the next iteration, which lets everything else that is ready run. */
  public static void yieldNow() {
    TaskState.current().suspend(null);
  }

  /** As {@link #every(Duration, MissedTicks, Action)}, and skips missed ticks. */
  public static <E extends Exception> void every(Duration period, Action<E> beat) throws E {
    every(period, MissedTicks.SKIP, beat);
  }

  /**
   * Runs {@code beat} in the calling task after each period from now, and suspends in between. The
   * beat may await, and its runs never overlap: a tick that comes during one is missed. This ends
   * only when the task is cancelled or the beat throws.
   *
   * @throws IllegalArgumentException if the period is zero or less
   */
  public static <E extends Exception> void every(
      Duration period, MissedTicks missed, Action<E> beat) throws E {
    EventLoop loop = TaskState.current().tasks().loop;
    long periodNanos = Nanos.positive(period, "period");
    Require.given(missed, "missed");
    Require.given(beat, "beat");
    long due = Nanos.plus(loop.time(), periodNanos);
    while (true) {
      sleepUntil(due);
      long started = loop.time();
      beat.run();
      due = Ticks.next(missed, periodNanos, due, started, Engine.of(loop).scheduler.time);
    }
  }

  /**
   * Runs {@code body} in the calling task, and cancels it at its await once the limit has passed.
   * See {@link Timeout}.
   *
   * @throws TimeoutException after the body's clean-up, if this limit cut it short
   */
  public static <T extends @Nullable Object, E extends Exception> T timeout(
      Duration limit, Body<T, E> body) throws E, TimeoutException {
    Require.given(body, "body");
    return Timeout.after(limit).<T, E, TimeoutException>guard(body, Timeout.<T>throwing(limit));
  }

  /** As {@link #timeout(Duration, Body)}, with no result. */
  public static <E extends Exception> void timeout(Duration limit, Action<E> body)
      throws E, TimeoutException {
    timeout(limit, valueless(body));
  }

  /**
   * As {@link #timeout(Duration, Body)}, until {@link EventLoop#time} reaches {@code when}, so that
   * several calls can share a deadline. One that has passed cancels the body at its first await
   * that suspends.
   */
  public static <T extends @Nullable Object, E extends Exception> T timeoutAt(
      long when, Body<T, E> body) throws E, TimeoutException {
    Require.given(body, "body");
    return Timeout.at(when)
        .<T, E, TimeoutException>guard(
            body,
            cancelled -> {
              throw Timeout.expired("the loop's time " + Nanos.text(when), cancelled);
            });
  }

  /** As {@link #timeoutAt(long, Body)}, with no result. */
  public static <E extends Exception> void timeoutAt(long when, Action<E> body)
      throws E, TimeoutException {
    timeoutAt(when, valueless(body));
  }

  /**
   * As {@link #timeout(Duration, Body)}, but returns what {@code late} gives if this limit cut the
   * body short. The exception of another time-out, inside the body, still passes.
   */
  public static <T extends @Nullable Object, E extends Exception> T timeoutOrElse(
      Duration limit, Body<T, E> body, Supplier<? extends T> late) throws E {
    Require.given(body, "body");
    Require.given(late, "late");
    return Timeout.after(limit)
        .<T, E, RuntimeException>guard(
            body,
            cancelled -> {
              Diagnostics.reportFailedCleanUp(TaskState.current(), cancelled);
              return late.get();
            });
  }

  /** As {@link #timeoutOrElse(Duration, Body, Supplier)}, with no result. */
  public static <E extends Exception> void timeoutOrElse(
      Duration limit, Action<E> body, Runnable late) throws E {
    Require.given(late, "late");
    Async.<@Nullable Void, E>timeoutOrElse(
        limit,
        valueless(body),
        () -> {
          late.run();
          return null;
        });
  }

  /**
   * Awaits under a {@link #timeout}. When that fires, the awaitable is cancelled, and this waits
   * for it to end. With a limit of zero or less, a task that has not begun never does. Cancelling
   * the caller cancels the awaitable too.
   *
   * <p>As in asyncio, the limit may fire after the awaitable has got its result, and before the
   * caller has resumed. The result then stays in the awaitable. One that is {@link AutoCloseable}
   * is returned even so, since it would leak.
   *
   * @throws TimeoutException if the limit cut it short
   */
  public static <T extends @Nullable Object> T waitFor(Awaitable<T> awaitable, Duration limit)
      throws Exception {
    TaskState<?> task = TaskState.current();
    FutureState<T> future = FutureState.of(awaitable);
    if (future.isDone() || Nanos.of(Require.given(limit, "limit")) > 0) {
      try {
        return Async.<T, Exception>timeout(limit, future::await);
      } catch (TimeoutException expired) {
        if (future.isDone()
            && !future.isCancelled()
            && future.failure() == null
            && future.valueOrThrow() instanceof AutoCloseable) {
          return future.valueOrThrow();
        }
        throw expired;
      }
    }
    WaitFuture ending = new WaitFuture(task.tasks(), ReturnWhen.ALL_COMPLETED, List.of(future));
    future.cancel();
    ending.suspend(task, Timeout.NEVER);
    try {
      return future.valueOrThrow();
    } catch (CancelledError cancelled) {
      throw Timeout.expired(limit.toString(), cancelled);
    }
  }

  /**
   * Awaits {@link Awaitable#all}, so cancelling the caller cancels every part. To have a failure
   * cancel the rest, use a {@link TaskGroup}.
   */
  public static <T extends @Nullable Object> List<T> gather(
      Collection<? extends Awaitable<? extends T>> parts) throws Exception {
    TaskState.current();
    return Awaitable.<T>all(parts).await();
  }

  /**
   * As {@link #race(List, Consumer)}, and closes each left-over result that is {@link
   * AutoCloseable}, once, unless it is the very object that is returned. Others are dropped. Once a
   * runner has returned, the rest take nothing more from a queue, a select, a stream or a UDP
   * socket.
   *
   * <p>The closing runs in the calling task, so on the loop. Pass a consumer for results that are
   * shared, or whose {@code close} blocks.
   *
   * <p>A race that is cancelled just after a runner has returned drops a result that is not {@code
   * AutoCloseable}. A loser may still acquire a lock or a permit, and the tasks that it spawned may
   * still take an item.
   */
  public static <T extends @Nullable Object> T race(List<? extends Body<? extends T, ?>> runners)
      throws Exception {
    return new Race<T>(null).run(runners);
  }

  /**
   * Runs each body in a task of its own, and returns the first result once the others have been
   * cancelled and have ended. Cancelling the caller cancels them all, and waits for them too.
   *
   * <p>Every result that is not returned goes to {@code late}, even the first if the caller is
   * cancelled. That runs in the calling task before this ends, as {@link #uncancellable} clean-up.
   *
   * <p>A runner's exception only takes it out of the race. The loop's exception handler hears of an
   * {@link Error} that is not thrown from here, of a runner that fails after its cancellation, and
   * of what {@code late} throws.
   *
   * @throws TaskGroupException if every runner failed, with the failures in their order
   * @throws CancelledError if the caller is cancelled
   * @throws IllegalArgumentException if there are no runners
   */
  public static <T extends @Nullable Object> T race(
      List<? extends Body<? extends T, ?>> runners, Consumer<? super T> late) throws Exception {
    return new Race<T>(Require.given(late, "late")).run(runners);
  }

  /** As {@link #waitUntil(ReturnWhen, Collection, Duration)}, with no limit. */
  public static <A extends Awaitable<?>> List<A> waitUntil(
      ReturnWhen condition, Collection<? extends A> parts) {
    return waitUntil(condition, parts, Timeout.NEVER);
  }

  /**
   * Suspends until the condition holds or the limit has passed, which is no error: asyncio's {@code
   * wait}. It never cancels a part, and throws none of their failures.
   *
   * @return the parts that are done, in their given order
   * @throws IllegalArgumentException if there are no parts
   */
  public static <A extends Awaitable<?>> List<A> waitUntil(
      ReturnWhen condition, Collection<? extends A> parts, Duration limit) {
    TaskState<?> task = TaskState.current();
    List<A> watched = Awaitables.copy(parts);
    if (watched.isEmpty()) {
      throw new IllegalArgumentException("parts is empty. Pass at least one awaitable.");
    }
    Require.given(limit, "limit");
    new WaitFuture(task.tasks(), Require.given(condition, "condition"), watched)
        .suspend(task, limit);
    return watched.stream().filter(Awaitable::isDone).toList();
  }

  /**
   * The parts in the order in which they end, each once. The iterator's {@code next} suspends until
   * there is another. It never cancels a part; for a limit, put the loop in a {@link #timeout}. If
   * several tasks share an iterator, each part goes to one of them.
   */
  public static <A extends Awaitable<?>> Iterable<A> asCompleted(Collection<? extends A> parts) {
    return new CompletionOrder<>(TaskState.current().tasks(), Awaitables.<A>copy(parts));
  }

  /**
   * Awaits {@link Awaitable#from} the stage, and throws its original exception, unwrapped.
   * Cancelling the caller cancels the stage, and so every task that awaits it. To share a {@link
   * CompletableFuture}, let each task await its {@code copy()}.
   */
  public static <T extends @Nullable Object> T await(CompletionStage<T> stage) throws Exception {
    return awaitOwn(ForeignFuture.from(TaskState.current().tasks(), Require.given(stage, "stage")));
  }

  /**
   * Runs a blocking call on another thread, and suspends until it ends. Cancelling the task
   * interrupts the call, and does not wait for it. Virtual time stands still meanwhile.
   *
   * <p>A result that the cancelled task does not get is closed, off the loop, if it is {@link
   * AutoCloseable}. For one that is shared, use {@link #toThread(Body, Consumer)}. If the call
   * fails after the cancellation, the loop's exception handler hears of it, or the log once the
   * loop has closed. A failure that only says that the call was stopped is dropped: an interrupt, a
   * cancellation, a {@link java.net.SocketException} or a closed channel.
   *
   * <p>The calls of all loops share a pool of daemon platform threads. At most {@linkplain
   * #setToThreadLimit 512} are in progress at once. The rest wait in order, and one that is
   * cancelled meanwhile never runs.
   */
  public static <T extends @Nullable Object, E extends Exception> T toThread(Body<T, E> blocking)
      throws E {
    return Async.<T>callInSharedPool(blocking, null);
  }

  /**
   * As {@link #toThread(Body)}, but a result that the cancelled task does not get goes to {@code
   * late}, and is not closed. That runs off the loop, maybe after the task has ended. What it
   * throws is reported as a failure of the call would be.
   */
  public static <T extends @Nullable Object, E extends Exception> T toThread(
      Body<T, E> blocking, Consumer<? super T> late) throws E {
    return Async.<T>callInSharedPool(blocking, Require.given(late, "late"));
  }

  /** As {@link #toThread(Body)}, with no result. */
  public static <E extends Exception> void toThread(Action<E> blocking) throws E {
    toThread(valueless(blocking));
  }

  /** As {@link #toThread(Body)}, on a thread of the given executor, which must not be a loop. */
  public static <T extends @Nullable Object, E extends Exception> T toThread(
      Executor executor, Body<T, E> blocking) throws E {
    return Async.<T>callOn(executor, Require.given(blocking, "blocking")::call, null);
  }

  /** As {@link #toThread(Body, Consumer)}, with the call on a thread of the given executor. */
  public static <T extends @Nullable Object, E extends Exception> T toThread(
      Executor executor, Body<T, E> blocking, Consumer<? super T> late) throws E {
    return Async.<T>callOn(
        executor, Require.given(blocking, "blocking")::call, Require.given(late, "late"));
  }

  /** As {@link #toThread(Executor, Body)}, with no result. */
  public static <E extends Exception> void toThread(Executor executor, Action<E> blocking)
      throws E {
    toThread(executor, valueless(blocking));
  }

  /**
   * Sets how many {@link #toThread(Body)} calls may be in progress at once, on all loops together:
   * 512 by default. Calls that are given an executor do not count. Any thread may call this at any
   * time, and it does not suspend.
   *
   * <p>A call may start a task, with {@code run} or {@code submit}, and wait for it. That task's
   * calls then count against a separate limit of the same size, so they never wait for the outer
   * ones.
   *
   * @throws IllegalArgumentException if the limit is less than 1
   */
  public static void setToThreadLimit(int calls) {
    CallPool.setLimit(Require.atLeast(1, calls, "calls"));
  }

  private static <T extends @Nullable Object> T callInSharedPool(
      Body<T, ?> blocking, @Nullable Consumer<? super T> late) {
    Require.given(blocking, "blocking");
    CallPool pool = CallPool.current();
    return Async.<T>callOn(pool.executor(), pool.<T>enclose(blocking::call), late);
  }

  private static <T extends @Nullable Object> T callOn(
      Executor executor, Callable<T> blocking, @Nullable Consumer<? super T> late) {
    LoopTasks tasks = TaskState.current().tasks();
    if (Require.given(executor, "executor") instanceof EventLoop
        || executor instanceof ExecutorView) {
      throw new IllegalArgumentException(
          "toThread would block "
              + executor
              + ", and cancelling it would stop that loop. To run code there, use Async.await(Async.submit(loop, body)).");
    }
    return new BlockingCall<T>(tasks, executor, blocking, late).awaitOutcome();
  }

  /**
   * Runs clean-up that awaits, and holds back the task's cancellation meanwhile: that arrives at
   * the first await after it that suspends, or when the task returns, whose result is then dropped.
   * A time-out or a group inside still works. Only the end of a closing loop's grace period breaks
   * in.
   */
  public static <T extends @Nullable Object, E extends Exception> T uncancellable(
      Body<T, E> cleanUp) throws E {
    return TaskState.current().uncancellable(Require.given(cleanUp, "cleanUp"));
  }

  /** As {@link #uncancellable(Body)}, with no result. */
  public static <E extends Exception> void uncancellable(Action<E> cleanUp) throws E {
    uncancellable(valueless(cleanUp));
  }

  /** Awaits a future that nobody else knows, and which therefore must not outlive the wait. */
  private static <T extends @Nullable Object> T awaitOwn(FutureState<T> future) {
    try {
      TaskState.current().waitUntilDone(future);
      return future.valueOrThrow();
    } finally {
      future.cancel();
    }
  }

  static <E extends Exception> Body<@Nullable Void, E> valueless(Action<E> action) {
    Require.given(action, "body");
    return () -> {
      action.run();
      return null;
    };
  }
}
