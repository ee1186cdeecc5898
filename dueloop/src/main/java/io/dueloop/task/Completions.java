package io.dueloop.task;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Set;

/** The iterable behind {@link Async#asCompleted}. */
final class Completions<A extends Awaitable<?>> implements Iterable<A> {
  private final Tasks tasks;

  /** Those that are done, in the order of their ending. */
  private final List<A> done = new ArrayList<>();

  private final int total;
  private final Set<Cell<Boolean>> waiters = new LinkedHashSet<>();

  Completions(Tasks tasks, List<A> parts) {
    this.tasks = tasks;
    Parts.cells(parts).forEach(cell -> cell.checkBelongsTo(tasks));
    Set<A> distinct = new LinkedHashSet<>(parts);
    total = distinct.size();
    for (A part : distinct) {
      Cell.of((Awaitable<?>) part).listen(Listener.of(() -> notice(part)));
    }
  }

  private void notice(A part) {
    done.add(part);
    waiters.forEach(waiter -> waiter.complete(true));
  }

  private A awaitNumber(int index) {
    Fiber<?> fiber = Fiber.current();
    Cell<Boolean> waiter = new Cell<>(tasks);
    waiter.checkBelongsTo(fiber.tasks());
    if (index == done.size()) {
      waiters.add(waiter);
      try {
        fiber.suspend(waiter);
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
