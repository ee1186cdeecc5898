package io.dueloop.sync;

import io.dueloop.Handle;
import io.dueloop.internal.job.InternalCallback;
import io.dueloop.internal.wait.WaitQueue;
import io.dueloop.task.Awaitable;
import io.dueloop.task.Promise;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One thing for which a {@link Select} can wait. A branch keeps no state of a wait, so several
 * tasks may wait for it at once.
 */
interface SelectBranch<R extends @Nullable Object> {
  /** Throws unless the calling task may use this branch. */
  default void checkCaller() {}

  /** Makes it happen if it is ready, and returns the user's function to run. Otherwise null. */
  @Nullable Supplier<R> attempt();

  /** Has the signal completed when this branch may have become ready. */
  Watch watch(Promise<Boolean> signal);

  /** A branch's part in one suspension of a select. */
  interface Watch {
    /**
     * Stops watching. Called once.
     *
     * @param happened whether this is the branch that happened
     */
    void end(boolean happened);
  }

  /** A queue wakes one waiter for each item or free place, so one that is not used is passed on. */
  private static Watch inLine(WaitQueue.Entry entry, Runnable wakeNext) {
    return happened -> {
      entry.leave();
      if (entry.wasWoken() && !happened) {
        wakeNext.run();
      }
    };
  }

  record Take<T, R extends @Nullable Object>(
      AsyncQueue<T> queue, Function<? super T, ? extends R> then) implements SelectBranch<R> {
    @Override
    public void checkCaller() {
      queue.checkTask("Select.await");
    }

    @Override
    public @Nullable Supplier<R> attempt() {
      T item = queue.poll();
      return item == null ? null : () -> then.apply(item);
    }

    @Override
    public Watch watch(Promise<Boolean> signal) {
      return inLine(queue.enqueueTaker(signal), queue::wakeNextTaker);
    }
  }

  record Put<T, R extends @Nullable Object>(AsyncQueue<T> queue, T item, Supplier<? extends R> then)
      implements SelectBranch<R> {
    @Override
    public void checkCaller() {
      queue.checkTask("Select.await");
    }

    @Override
    public @Nullable Supplier<R> attempt() {
      return queue.offer(item) ? then::get : null;
    }

    @Override
    public Watch watch(Promise<Boolean> signal) {
      return inLine(queue.enqueuePutter(signal), queue::wakeNextPutter);
    }
  }

  record Done<A extends Awaitable<?>, R extends @Nullable Object>(
      A part, Function<? super A, ? extends R> then) implements SelectBranch<R> {
    @Override
    public @Nullable Supplier<R> attempt() {
      return part.isDone() ? () -> then.apply(part) : null;
    }

    @Override
    public Watch watch(Promise<Boolean> signal) {
      Handle callback = part.onDone(InternalCallback.of(() -> signal.complete(true)));
      return happened -> callback.cancel();
    }
  }
}
