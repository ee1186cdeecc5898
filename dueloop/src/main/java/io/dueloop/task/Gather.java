package io.dueloop.task;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The awaitable behind {@link Awaitable#all} and {@link Awaitable#allSettled}. */
final class Gather<A extends Awaitable<?>, R extends @Nullable Object>
    extends FutureState<List<R>> {
  private final List<A> parts;
  private final boolean failFast;
  private final Function<A, R> resultOf;
  private int unfinished;
  private boolean cancelRequested;

  private Gather(
      @Nullable LoopTasks tasks, List<A> parts, boolean failFast, Function<A, R> resultOf) {
    super(tasks);
    this.parts = parts;
    this.failFast = failFast;
    this.resultOf = resultOf;
  }

  static <A extends Awaitable<?>, R extends @Nullable Object> FutureState<List<R>> of(
      Collection<? extends A> given, boolean failFast, Function<A, R> resultOf) {
    List<A> parts = Awaitables.copy(given);
    Set<FutureState<?>> futures = Awaitables.futures(parts);
    LoopTasks tasks =
        futures.stream()
            .filter(FutureState::hasLoop)
            .findFirst()
            .map(FutureState::tasks)
            .orElse(null);
    if (tasks != null) {
      tasks.access.check("gather");
      futures.forEach(future -> future.checkBelongsTo(tasks));
    }
    Gather<A, R> gather = new Gather<>(tasks, parts, failFast, resultOf);
    gather.unfinished = futures.size();
    for (FutureState<?> future : futures) {
      if (future.isDone()) {
        gather.takeIn(future);
      } else {
        future.listen(DoneListener.of(() -> gather.takeIn(future)));
      }
    }
    if (futures.isEmpty()) {
      gather.complete(List.of());
    }
    return gather;
  }

  private void takeIn(FutureState<?> part) {
    unfinished--;
    FailedOutcome failure = part.failure();
    if (isDone()) {
      suppress(failure);
    } else if (failFast && failure != null) {
      fail(failure.markSeen());
    } else if ((failFast && part.isCancelled()) || (unfinished == 0 && cancelRequested)) {
      fail(new CancelledError());
    } else if (unfinished == 0) {
      List<R> results = new ArrayList<>(parts.size());
      for (A each : parts) {
        markSeen(FutureState.of((Awaitable<?>) each).failure());
        results.add(resultOf.apply(each));
      }
      complete(Collections.unmodifiableList(results));
    }
  }

  private static void markSeen(@Nullable FailedOutcome failure) {
    if (failure != null) {
      failure.markSeen();
    }
  }

  /** After a cancellation there is no exception to add a late failure to, so it stays unseen. */
  private void suppress(@Nullable FailedOutcome late) {
    FailedOutcome first = failure();
    if (late != null && first != null && !isCancelled() && late.markSeen() != first.error) {
      first.error.addSuppressed(late.error);
    }
  }

  @Override
  boolean requestCancel() {
    boolean accepted = false;
    for (A part : parts) {
      accepted |= part.cancel();
    }
    cancelRequested |= accepted;
    return accepted;
  }

  @Override
  String describe() {
    return Awaitables.describe("all", parts);
  }
}
