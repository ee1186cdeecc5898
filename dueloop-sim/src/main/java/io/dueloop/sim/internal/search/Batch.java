package io.dueloop.sim.internal.search;

import io.dueloop.internal.util.Sneaky;
import io.dueloop.sim.internal.run.SimThread;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Jobs that may run at once, and whose results count as if they had run one after another. Each is
 * made when the result {@link #LAG} places before it has been accepted, so what it does is the same
 * with any number of threads. The lock of the {@link Supervisor} guards it.
 */
final class Batch<T> {
  /** So many jobs can be under way, or wait for a slow one before them. */
  static final int LAG = 32;

  /** A source of jobs. Its methods are called one at a time, on any thread. */
  interface Work<T> {
    /** The next job, or null if there are no more. */
    @Nullable Function<SimThread, T> next();

    /** Takes the results in order. Returns false to end the batch with this one. */
    boolean accept(T result);

    /** Whether to begin no more jobs. Those that have begun still count. */
    default boolean isOutOfTime() {
      return false;
    }
  }

  /** A job, and then what came of it. */
  final class Slot {
    private final Function<SimThread, T> job;
    private @Nullable T result;
    private @Nullable Throwable error;

    private Slot(Function<SimThread, T> job) {
      this.job = job;
    }

    /** Needs no lock. Returns what to run under the lock. */
    Runnable run(SimThread thread) {
      try {
        T made = job.apply(thread);
        return () -> {
          result = made;
          acceptThoseReady();
        };
      } catch (Throwable thrown) {
        return () -> fail(thrown);
      }
    }

    /** Ends the batch with this error, unless an earlier job ends it. */
    void fail(Throwable why) {
      error = why;
      acceptThoseReady();
    }
  }

  private final Work<T> work;
  private final Deque<Slot> waiting = new ArrayDeque<>();
  private final Deque<Slot> begun = new ArrayDeque<>();
  private boolean anyBegun;
  private boolean closed;
  private @Nullable Throwable failure;

  Batch(Work<T> work) {
    this.work = work;
    for (int i = 0; i < LAG; i++) {
      planNext();
    }
  }

  private void planNext() {
    Function<SimThread, T> job = closed ? null : work.next();
    if (job != null) {
      waiting.add(new Slot(job));
    }
  }

  int waitingJobs() {
    return waiting.size();
  }

  /** Null if no job may begin now. */
  @Nullable Slot take() {
    if (anyBegun && work.isOutOfTime()) {
      close();
    }
    Slot slot = waiting.poll();
    if (slot != null) {
      anyBegun = true;
      begun.add(slot);
    }
    return slot;
  }

  private void acceptThoseReady() {
    try {
      for (Slot first; (first = begun.peek()) != null; ) {
        if (first.error != null) {
          end(first.error);
        } else if (first.result == null) {
          return;
        } else if (work.accept(first.result)) {
          begun.remove();
          planNext();
        } else {
          end(null);
        }
      }
    } catch (Throwable thrown) {
      end(thrown);
    }
  }

  private void close() {
    closed = true;
    waiting.clear();
  }

  private void end(@Nullable Throwable why) {
    close();
    begun.clear();
    failure = why;
  }

  boolean isOver() {
    return waiting.isEmpty() && begun.isEmpty();
  }

  void rethrowFailure() {
    if (failure != null) {
      throw Sneaky.<RuntimeException>rethrow(failure);
    }
  }
}
