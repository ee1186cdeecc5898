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

  /** The iterators in which a task sleeps. */
  private final Set<Cursor> asleep = new LinkedHashSet<>();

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
    List.copyOf(asleep).forEach(Cursor::wakeOne);
  }

  @Override
  public Iterator<A> iterator() {
    return new Cursor();
  }

  /** Gives each part once, to one of the tasks that share it. */
  private final class Cursor implements Iterator<A> {
    private final Set<FutureState<Boolean>> sleepers = new LinkedHashSet<>();
    private int taken;

    /** The tasks in {@link #next}, each of which will get a part. */
    private int takers;

    @Override
    public boolean hasNext() {
      return taken + takers < parts.size();
    }

    @Override
    public A next() {
      if (!hasNext()) {
        throw new NoSuchElementException(
            "All " + parts.size() + " have been taken. Ask hasNext().");
      }
      TaskState<?> task = TaskState.current();
      new FutureState<>(tasks).checkBelongsTo(task.tasks());
      takers++;
      try {
        while (taken == done.size()) {
          sleep(task);
        }
        return done.get(taken++);
      } finally {
        takers--;
      }
    }

    private void sleep(TaskState<?> task) {
      FutureState<Boolean> signal = new FutureState<>(tasks);
      sleepers.add(signal);
      asleep.add(this);
      try {
        task.suspend(signal);
        signal.valueOrThrow();
      } catch (Throwable cancelled) {
        forget(signal);
        if (taken < done.size()) {
          wakeOne();
        }
        throw cancelled;
      } finally {
        Reference.reachabilityFence(CompletionOrder.this); // The parts know it only weakly.
      }
    }

    void wakeOne() {
      boolean woken = false;
      while (!woken && !sleepers.isEmpty()) {
        FutureState<Boolean> first = sleepers.iterator().next();
        forget(first);
        woken = first.complete(true);
      }
    }

    private void forget(FutureState<Boolean> signal) {
      sleepers.remove(signal);
      if (sleepers.isEmpty()) {
        asleep.remove(this);
      }
    }
  }
}
