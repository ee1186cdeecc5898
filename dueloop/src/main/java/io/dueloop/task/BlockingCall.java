package io.dueloop.task;

import io.dueloop.internal.thread.Offload;
import io.dueloop.internal.thread.Workers;
import io.dueloop.internal.util.Log;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileLockInterruptionException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The hidden promise of a task that is in {@link Async#toThread}.
 *
 * <p>An outcome is left over if the call ends and the task leaves without it, in either order.
 * Whichever of the two threads comes second deals with it, so that needs no help from the loop,
 * which may have closed.
 */
final class BlockingCall<T extends @Nullable Object> extends FutureState<T> {
  /** How a call ends that is interrupted, or whose socket the cancelled task closes under it. */
  private static final List<Class<? extends Throwable>> STOPPED =
      List.of(
          InterruptedException.class,
          InterruptedIOException.class,
          FileLockInterruptionException.class,
          ClosedChannelException.class,
          SocketException.class,
          CancellationException.class,
          CancelledError.class);

  /** Causes can form a cycle. */
  private static final int MOST_CAUSES = 32;

  private final Offload<T> work;

  /** Takes a left-over result. With none, such a result is closed if it can be. */
  private final @Nullable Consumer<? super T> late;

  /** Set by the first of the two threads, which publishes the fields below that it has written. */
  private final AtomicBoolean oneHasCome = new AtomicBoolean();

  private @Nullable T result;
  private @Nullable Throwable thrown;

  /** Deals with the outcome in the task's context. Made as the task leaves without it. */
  private @Nullable Offload<Boolean> disposal;

  /** Starts the call, or throws what the executor throws. */
  BlockingCall(
      LoopTasks tasks,
      Executor executor,
      Callable<T> blocking,
      @Nullable Consumer<? super T> late) {
    super(tasks);
    this.late = late;
    work = new Offload<>(tasks.engine, blocking, this::complete, this::threw);
    work.afterwards(this::callEnded);
    work.markInternal();
    work.start(executor);
  }

  /** Suspends the task that made the call until that has ended, or the task is cancelled. */
  T awaitOutcome() {
    try {
      TaskState.current().waitUntilDone(this);
    } catch (Throwable cancelled) {
      leave();
      throw cancelled;
    }
    if (isCancelled()) {
      leave();
    }
    return valueOrThrow();
  }

  private void threw(Throwable error) {
    if (error instanceof CancelledError || error instanceof Offload.Dropped) {
      endCancelled();
    } else {
      fail(error);
    }
  }

  @Override
  boolean requestCancel() {
    endCancelled();
    work.interrupt();
    return true;
  }

  private void leave() {
    cancel();
    if (failure() != null) {
      return; // It is reported as any failure that nobody has awaited.
    }
    Offload<Boolean> job =
        new Offload<>(tasks().engine, this::dispose, done -> {}, this::disposalFailed);
    disposal = job;
    if (!oneHasCome.getAndSet(true)) {
      return;
    }
    if (thrown != null) {
      callFailed(thrown);
    } else if (late != null || result instanceof AutoCloseable) {
      // Not on the call's executor, whose threads may all be waiting for this very resource.
      job.startOrFail(Workers.CLOSING);
    }
  }

  /** On the call's thread. */
  private void callEnded(@Nullable T value, @Nullable Throwable error) {
    result = value;
    thrown = error;
    if (!oneHasCome.getAndSet(true)) {
      return;
    }
    if (error != null) {
      callFailed(error);
    } else if (late != null || value instanceof AutoCloseable) {
      boolean interrupted = Thread.interrupted(); // That was for the call, and would spoil a close.
      Objects.requireNonNull(disposal).run();
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @SuppressWarnings("NullAway") // The result is what the call returned.
  private boolean dispose() {
    try {
      if (late != null) {
        late.accept(result);
      } else if (result instanceof AutoCloseable resource) {
        resource.close();
      }
    } catch (Throwable failure) {
      disposalFailed(failure);
    }
    return true;
  }

  private void disposalFailed(Throwable error) {
    report("Could not dispose of the result of a toThread call whose task was cancelled", error);
  }

  private void callFailed(Throwable error) {
    if (!comesOfStopping(error)) {
      report("A toThread call failed, and its task had been cancelled", error);
    }
  }

  /** From any thread: tells the exception handler or, if the loop has closed, the log. */
  private void report(String what, Throwable error) {
    AtomicBoolean told = new AtomicBoolean();
    tasks()
        .engine
        .enqueueThreadsafe(
            () -> {
              if (!told.getAndSet(true)) {
                tasks().engine.report(what, error, null);
              }
            });
    if (tasks().loop.isClosed() && !told.getAndSet(true)) {
      Log.errorSafely(what, error);
    }
  }

  private static boolean comesOfStopping(Throwable error) {
    return Stream.iterate(error, Objects::nonNull, Throwable::getCause)
        .limit(MOST_CAUSES)
        .anyMatch(cause -> STOPPED.stream().anyMatch(type -> type.isInstance(cause)));
  }

  @Override
  String describe() {
    return "a call on another thread";
  }
}
