package io.dueloop.task;

import io.dueloop.internal.thread.Offload;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The hidden promise of a task that is in {@link Async#toThread}. */
final class BlockingCall<T extends @Nullable Object> extends FutureState<T> {
  private final Offload<T> work;

  /** Starts the call, or throws what the executor throws. */
  BlockingCall(LoopTasks tasks, Executor executor, Body<T, ?> blocking) {
    super(tasks);
    work = new Offload<>(tasks.access, blocking::call, this::complete, this::threw);
    work.start(executor);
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

  @Override
  String describe() {
    return "a call on another thread";
  }
}
