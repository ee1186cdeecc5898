package io.dueloop.task;

import io.dueloop.Handle;
import io.dueloop.internal.util.Nanos;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The hidden promise of a task that watches awaitables without taking their outcomes. */
final class WaitFuture extends DependentFuture<@Nullable Void> {
  private final ReturnWhen mode;
  private final List<? extends Awaitable<?>> parts;
  private final Map<FutureState<?>, DoneListener> listeners = new LinkedHashMap<>();
  private @Nullable Handle timer;
  private int unfinished;

  WaitFuture(LoopTasks tasks, ReturnWhen mode, List<? extends Awaitable<?>> parts) {
    super(tasks);
    this.mode = mode;
    this.parts = parts;
    for (FutureState<?> future : Awaitables.futures(parts)) {
      future.checkBelongsTo(tasks);
      listeners.put(future, DoneListener.internal(() -> notice(future)));
    }
    unfinished = listeners.size();
    listeners.forEach(FutureState::listen);
  }

  /** Suspends until the condition holds or the limit has passed. */
  void suspend(TaskState<?> task, Duration limit) {
    try {
      if (Nanos.of(limit) != Nanos.NEVER) {
        timer = tasks().loop.callLater(limit, DoneListener.internal(() -> complete(null)));
      }
      task.suspend(this);
      valueOrThrow();
    } finally {
      cancelTimer();
      listeners.forEach(FutureState::unlisten);
    }
  }

  private void notice(FutureState<?> part) {
    if (--unfinished == 0
        || mode == ReturnWhen.FIRST_COMPLETED
        || (mode == ReturnWhen.FIRST_EXCEPTION && hasFailed(part))) {
      cancelTimer();
      complete(null);
    }
  }

  /** As in asyncio, a gather whose part was cancelled counts as failed. */
  private static boolean hasFailed(FutureState<?> part) {
    FailedOutcome failure = part.failure();
    return failure != null
        && !(failure.error instanceof CancelledError cancelled
            && cancelled.isCollateral
            && !(part instanceof Gather));
  }

  private void cancelTimer() {
    if (timer != null) {
      timer.cancel();
    }
  }

  /** A wait with a limit ends by itself. */
  @Override
  List<? extends Awaitable<?>> dependencies() {
    return timer == null ? parts : List.of();
  }

  @Override
  boolean needsOnlyOne() {
    return mode == ReturnWhen.FIRST_COMPLETED;
  }

  @Override
  String describe() {
    return Awaitables.describe(mode == ReturnWhen.FIRST_COMPLETED ? "any" : "all", parts);
  }
}
