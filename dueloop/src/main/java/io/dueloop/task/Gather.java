package io.dueloop.task;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The awaitable behind {@link Awaitable#all} and {@link Awaitable#allSettled}. */
final class Gather<A extends Awaitable<?>, R extends @Nullable Object>
    extends DependentFuture<List<R>> {
  private final List<A> parts;
  private final boolean failFast;
  private final Function<A, R> resultOf;
  private final Creator creator;

  /** One for each part that was pending, while this is. */
  private final Map<FutureState<?>, DoneListener> listeners = new LinkedHashMap<>();

  private int unfinished;
  private boolean cancelRequested;

  private Gather(
      @Nullable LoopTasks tasks, List<A> parts, boolean failFast, Function<A, R> resultOf) {
    super(tasks);
    this.parts = parts;
    this.failFast = failFast;
    this.resultOf = resultOf;
    creator = Creator.current(tasks);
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
      tasks.engine.check("gather");
      futures.forEach(future -> future.checkBelongsTo(tasks));
    }
    Gather<A, R> gather = new Gather<>(tasks, parts, failFast, resultOf);
    gather.unfinished = futures.size();
    for (FutureState<?> future : futures) {
      if (future.isDone()) {
        gather.takeIn(future);
      } else {
        DoneListener listener = DoneListener.internal(() -> gather.takeIn(future));
        gather.listeners.put(future, listener);
        future.listen(listener);
      }
    }
    gather.letGoIfDone();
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
    letGoIfDone();
  }

  /** A part that goes on, maybe for ever, must not keep the others' results alive. */
  private void letGoIfDone() {
    if (!isDone() || listeners.isEmpty()) {
      return;
    }
    listeners.forEach(FutureState::unlisten);
    listeners.clear();
  }

  private static void markSeen(@Nullable FailedOutcome failure) {
    if (failure != null) {
      failure.markSeen();
    }
  }

  /**
   * For a part that ended before anybody could see the gather's failure. After a cancellation there
   * is no exception to add its failure to, so that stays unseen.
   */
  private void suppress(@Nullable FailedOutcome late) {
    FailedOutcome first = failure();
    if (late != null && first != null && !isCancelled() && late.markSeen() != first.error) {
      first.error.addSuppressed(late.error);
    }
  }

  @Override
  boolean requestCancel() {
    boolean accepted = Cancellation.requestAll(tasks(), parts);
    cancelRequested |= accepted;
    return accepted;
  }

  @Override
  List<A> dependencies() {
    return parts;
  }

  /** A part has accepted a cancellation of this. */
  void markCancelRequested() {
    cancelRequested = true;
  }

  @Override
  String describeUnawaited() {
    return "a gather that " + creator + " made (await it, or use a TaskGroup)";
  }

  @Override
  String describe() {
    return Awaitables.describe("all", parts);
  }
}
