package io.dueloop.task;

import java.lang.ref.Reference;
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

  private final List<A> parts;
  private final Set<FutureState<Boolean>> waiters = new LinkedHashSet<>();

  CompletionOrder(LoopTasks tasks, List<A> given) {
    this.tasks = tasks;
    parts = List.copyOf(new LinkedHashSet<>(given));
    List<FutureState<?>> futures = List.copyOf(Awaitables.futures(parts));
    futures.forEach(future -> future.checkBelongsTo(tasks));
    tasks.weakListeners.listen(this, futures, CompletionOrder::notice);
  }

  /** As in asyncio, a task that waits resumes two iterations after the part has ended. */
  private void notice(int index) {
    done.add(parts.get(index));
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
        Reference.reachabilityFence(this); // The parts know it only weakly.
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
        return taken < parts.size();
      }

      @Override
      public A next() {
        if (!hasNext()) {
          throw new NoSuchElementException(
              "All " + parts.size() + " have been taken. Ask hasNext().");
        }
        A part = awaitNumber(taken);
        taken++;
        return part;
      }
    };
  }
}
