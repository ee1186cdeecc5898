package io.dueloop.task;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Set;

/** The iterable behind {@link Async#asCompleted}. */
final class CompletionOrder<A extends Awaitable<?>> implements Iterable<A> {
  private final LoopTasks tasks;

  /** Those that are done, in the order of their ending. */
  private final List<A> done = new ArrayList<>();

  private final int total;
  private final Set<FutureState<Boolean>> waiters = new LinkedHashSet<>();

  CompletionOrder(LoopTasks tasks, List<A> parts) {
    this.tasks = tasks;
    Awaitables.futures(parts).forEach(future -> future.checkBelongsTo(tasks));
    Set<A> distinct = new LinkedHashSet<>(parts);
    total = distinct.size();
    for (A part : distinct) {
      FutureState.of((Awaitable<?>) part).listen(DoneListener.of(() -> notice(part)));
    }
  }

  private void notice(A part) {
    done.add(part);
    waiters.forEach(waiter -> waiter.complete(true));
  }

  private A awaitNumber(int index) {
    TaskState<?> task = TaskState.current();
    FutureState<Boolean> waiter = new FutureState<>(tasks);
    waiter.checkBelongsTo(task.tasks());
    if (index == done.size()) {
      waiters.add(waiter);
      try {
        task.suspend(waiter);
        waiter.valueOrThrow();
      } finally {
        waiters.remove(waiter);
      }
    }
    return done.get(index);
  }

  @Override
  public Iterator<A> iterator() {
    return new Iterator<>() {
      private int taken;

      @Override
      public boolean hasNext() {
        return taken < total;
      }

      @Override
      public A next() {
        if (!hasNext()) {
          throw new NoSuchElementException("All " + total + " have been taken. Ask hasNext().");
        }
        A part = awaitNumber(taken);
        taken++;
        return part;
      }
    };
  }
}
