package io.dueloop.process;

import io.dueloop.internal.job.Job;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.signal.ProcessSignal;
import io.dueloop.task.Promise;
import io.dueloop.task.Task;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A signal that tasks of one loop await. It counts the arrivals, so that one between two calls is
 * kept for the next. It listens from the first call until the loop closes, but for a request to
 * stop only while a task waits. All but the count belongs to the loop.
 */
final class AwaitedSignal implements Job {
  private static final class OfLoop {
    final Map<ProcessSignal, AwaitedSignal> signals = new HashMap<>();
  }

  private final Engine engine;
  private final ProcessSignal signal;
  private final Runnable listener = this::arrive;
  private final AtomicLong arrivals = new AtomicLong();
  private final Set<Promise<Boolean>> waiters = new LinkedHashSet<>();

  /** For each task that has waited, the arrivals that it knows of. */
  private final Map<Task<?>, Long> known = new WeakHashMap<>();

  /** The arrivals that some task has taken. They are no news to a task's first call. */
  private long taken;

  private AwaitedSignal(Engine engine, ProcessSignal signal) {
    this.engine = engine;
    this.signal = signal;
    engine.addCloseHook(() -> signal.unlisten(listener));
  }

  static AwaitedSignal of(Engine engine, String name) {
    return engine
        .shared(OfLoop.class, OfLoop::new)
        .signals
        .computeIfAbsent(ProcessSignal.named(name), signal -> new AwaitedSignal(engine, signal));
  }

  /** Has the next arrival complete the promise. */
  void addWaiter(Task<?> task, Promise<Boolean> waiter) {
    signal.listen(listener);
    known.putIfAbsent(task, taken);
    waiters.add(waiter);
  }

  void removeWaiter(Promise<Boolean> waiter) {
    waiters.remove(waiter);
    if (waiters.isEmpty() && signal.asksToStop()) {
      signal.unlisten(listener);
    }
  }

  /** Whether the signal has arrived since the task last took it. */
  boolean take(Task<?> task) {
    long count = arrivals.get();
    if (known.getOrDefault(task, taken) == count) {
      return false;
    }
    known.put(task, count);
    taken = count;
    return true;
  }

  private void arrive() {
    arrivals.incrementAndGet();
    engine.enqueueThreadsafe(this);
  }

  @Override
  public void run() {
    List.copyOf(waiters).forEach(waiter -> waiter.complete(true));
  }

  @Override
  public void atClose() {}
}
