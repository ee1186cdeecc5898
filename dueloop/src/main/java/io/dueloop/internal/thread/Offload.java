package io.dueloop.internal.thread;

import io.dueloop.internal.job.InternalCallback;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.loop.PendingWork.Hold;
import io.dueloop.internal.loop.World;
import io.dueloop.internal.util.SharedThreads;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Blocking work on another thread, for which a loop waits, and virtual time with it. The outcome
 * goes to one of two callbacks, on the loop, unless the work has been abandoned.
 *
 * <p>The methods that it adds are for the loop's owner.
 */
public final class Offload<T extends @Nullable Object> extends FutureTask<T> {
  /** Takes the work's value or, if it threw, its exception. */
  public interface Ending<T extends @Nullable Object> {
    void ended(@Nullable T value, @Nullable Throwable error);
  }

  private final Engine loop;
  private final Hold awaited;
  private final Consumer<T> succeeded;
  private final Consumer<Throwable> failed;
  private @Nullable JobQueue queue;
  private @Nullable Ending<T> afterwards;
  private boolean internal;

  private final Runnable handOver = this::handOver;

  // The outcome, which the work's thread notes before it hands it over.
  private boolean finished;
  private boolean held;
  private @Nullable T value;
  private @Nullable Throwable error;

  public Offload(Engine loop, Callable<T> work, Consumer<T> succeeded, Consumer<Throwable> failed) {
    super(Workers.onBehalfOfCaller(loop.propagation.aroundCall(work)));
    this.loop = loop;
    this.awaited = loop.pending.newHoldOnVirtualTime();
    this.succeeded = succeeded;
    this.failed = failed;
  }

  /**
   * Before the start: has the work's thread pass the value or the exception to {@code action},
   * whether or not anybody still waits. By then {@link #interrupt} can send it no new interrupt.
   */
  public void afterwards(Ending<T> action) {
    afterwards = action;
  }

  /** Before the start: says that both callbacks keep the rules of an {@link InternalCallback}. */
  public void markInternal() {
    internal = true;
  }

  /** Starts the work, or throws what the executor throws. */
  public void start(Executor executor) {
    World world = loop.world;
    if (world != null) {
      world.offload(executor, this);
    } else {
      executor.execute(this);
      queue = executor instanceof JobQueue leavable ? leavable : null;
    }
    awaited.take();
  }

  /** Starts the work in a pool of ours. Having no thread for it is a failure of the work. */
  public void startOrFail(Executor pool) {
    try {
      start(pool);
    } catch (OutOfMemoryError noThread) {
      awaited.take();
      error = noThread;
      handOver();
    }
  }

  /** Stops waiting. Work that has not begun never will, and work that has runs to its end. */
  public void abandon() {
    stopWaiting();
    cancel(false);
  }

  /** Stops waiting, and interrupts the work in the loop's next iteration. */
  public void interrupt() {
    stopWaiting();
    World world = loop.world;
    if (world == null || !world.interrupt(this)) {
      loop.enqueue(() -> cancel(true));
    }
  }

  private void stopWaiting() {
    awaited.close();
    if (queue != null) {
      queue.remove(this);
    }
  }

  @Override
  public void run() {
    try {
      super.run();
    } catch (OutOfMemoryError | InternalError beforeTheWork) {
      setException(beforeTheWork);
    }
    if (finished && afterwards != null) {
      afterwards.ended(value, error);
    }
  }

  @Override
  protected void set(T value) {
    finish(value, null);
  }

  @Override
  protected void setException(Throwable error) {
    finish(null, error);
  }

  private void finish(@Nullable T value, @Nullable Throwable error) {
    this.value = value;
    this.error = error;
    finished = true;
    if (!held) {
      SharedThreads.retryWhileHeapIsFull(handOver);
    }
  }

  /** For a simulation, from within the work: the loop is not told when it ends. */
  public void holdOutcome() {
    held = true;
  }

  /** Tells the loop of an outcome that is held, if there is one. */
  public void releaseOutcome() {
    if (held) {
      held = false;
      handOver();
    }
  }

  @SuppressWarnings("NullAway") // Without an error, value is what the work returned.
  private void handOver() {
    if (error == null) {
      super.set(value);
      deliver(() -> succeeded.accept(value));
    } else {
      super.setException(error);
      deliver(() -> failed.accept(error));
    }
  }

  @Override
  protected void done() {
    if (isCancelled()) {
      deliver(() -> failed.accept(new Dropped()));
    }
  }

  private void deliver(Runnable outcome) {
    Runnable delivery =
        () -> {
          if (awaited.isTaken()) {
            awaited.close();
            outcome.run();
          }
        };
    loop.enqueueThreadsafe(internal ? InternalCallback.of(delivery::run) : delivery);
  }

  /** The failure of work that the executor's owner has cancelled. */
  public static final class Dropped extends CancellationException {
    private static final long serialVersionUID = 1;
  }
}
