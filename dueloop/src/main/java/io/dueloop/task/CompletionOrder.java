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

  /** The parts that are not among {@link #done}. */
  private final Set<A> pending;

  /** The iterators in which a task sleeps. */
  private final Set<Cursor> asleep = new LinkedHashSet<>();

  CompletionOrder(LoopTasks tasks, List<A> given) {
    this.tasks = tasks;
    pending = new LinkedHashSet<>(given);
    parts = List.copyOf(pending);
    List<FutureState<?>> futures = List.copyOf(Awaitables.futures(parts));
    futures.forEach(future -> future.checkBelongsTo(tasks));
    tasks.weakListeners.listen(this, futures, CompletionOrder::notice);
  }

  /** As in asyncio, a task that waits resumes two iterations after the part has ended. */
  private void notice(int index) {
    done.add(parts.get(index));
    pending.remove(parts.get(index));
    List.copyOf(asleep).forEach(Cursor::wakeOne);
  }

  @Override
  public Iterator<A> iterator() {
    return new Cursor();
  }

  /** What a task sleeps on until the next part has ended. */
  private final class Signal extends DependentFuture<Boolean> {
    Signal() {
      super(CompletionOrder.this.tasks);
    }

    @Override
    Set<A> dependencies() {
      return pending;
    }

    @Override
    boolean needsOnlyOne() {
      return true;
    }

    @Override
    String describe() {
      return "the next of " + parts.size() + " to end";
    }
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
      FutureState<Boolean> signal = new Signal();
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
