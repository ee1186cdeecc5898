package io.dueloop.task;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The awaitable behind {@link Awaitable#all} and {@link Awaitable#allSettled}. */
final class Gather<A extends Awaitable<?>, R extends @Nullable Object> extends Cell<List<R>> {
  private final List<A> parts;
  private final boolean failFast;
  private final Function<A, R> resultOf;
  private int unfinished;
  private boolean cancelRequested;

  private Gather(@Nullable Tasks tasks, List<A> parts, boolean failFast, Function<A, R> resultOf) {
    super(tasks);
    this.parts = parts;
    this.failFast = failFast;
    this.resultOf = resultOf;
  }

  static <A extends Awaitable<?>, R extends @Nullable Object> Cell<List<R>> of(
      Collection<? extends A> given, boolean failFast, Function<A, R> resultOf) {
    List<A> parts = Parts.copy(given);
    Set<Cell<?>> cells = Parts.cells(parts);
    Tasks tasks = cells.stream().filter(Cell::hasLoop).findFirst().map(Cell::tasks).orElse(null);
    if (tasks != null) {
      tasks.host.check("gather");
      cells.forEach(cell -> cell.checkBelongsTo(tasks));
    }
    Gather<A, R> gather = new Gather<>(tasks, parts, failFast, resultOf);
    gather.unfinished = cells.size();
    for (Cell<?> cell : cells) {
      if (cell.isDone()) {
        gather.takeIn(cell);
      } else {
        cell.listen(Listener.of(() -> gather.takeIn(cell)));
      }
    }
    if (cells.isEmpty()) {
      gather.complete(List.of());
    }
    return gather;
  }

  private void takeIn(Cell<?> part) {
    unfinished--;
    Failure failure = part.failure();
    if (isDone()) {
      suppress(failure);
    } else if (failFast && failure != null) {
      fail(failure.see());
    } else if ((failFast && part.isCancelled()) || (unfinished == 0 && cancelRequested)) {
      fail(new CancelledError());
    } else if (unfinished == 0) {
      List<R> results = new ArrayList<>(parts.size());
      for (A each : parts) {
        see(Cell.of((Awaitable<?>) each).failure());
        results.add(resultOf.apply(each));
      }
      complete(Collections.unmodifiableList(results));
    }
  }

  private static void see(@Nullable Failure failure) {
    if (failure != null) {
      failure.see();
    }
  }

  /** After a cancellation there is no exception to add a late failure to, so it stays unseen. */
  private void suppress(@Nullable Failure late) {
    Failure first = failure();
    if (late != null && first != null && !isCancelled() && late.see() != first.error) {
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
    return Parts.describe("all", parts);
  }
}
