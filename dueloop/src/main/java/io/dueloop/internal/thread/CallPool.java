package io.dueloop.internal.thread;

import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The threads of {@code Async.toThread}, which all loops share, and which run nothing of the
 * library's own. Any thread may use it.
 *
 * <p>A call may start a task and wait for it, and that task may make a call in turn. If the inner
 * call queued behind outer ones, a full pool would never move again. So each depth of nesting has a
 * pool of its own. A task learns its depth from the thread that started it, by inheritance.
 */
public final class CallPool {
  private static final InheritableThreadLocal<@Nullable Call> ENCLOSING =
      new InheritableThreadLocal<>();

  private static volatile int limit = 512;

  private static final CallPool OUTERMOST = new CallPool();

  private final JobQueue queue =
      new JobQueue(
          limit,
          "toThread calls",
          "If these wait for those, raise Async.setToThreadLimit, or give toThread an executor.");

  private int inProgress;

  /** For the calls inside this pool's. It is kept only while one of this pool's is in progress. */
  private @Nullable CallPool nested;

  /** The threads that a call has started may outlive it, and are then not nested in it. */
  private static final class Call {
    volatile @Nullable CallPool pool;
  }

  private CallPool() {}

  /** The pool for a call that the current thread makes. */
  public static CallPool current() {
    Call enclosing = ENCLOSING.get();
    CallPool outer = enclosing == null ? null : enclosing.pool;
    if (outer == null) {
      ENCLOSING.remove(); // Or every task that this one spawns would get a copy of the entry.
      return OUTERMOST;
    }
    return outer.nested();
  }

  /** Sets the limit at every depth. */
  public static synchronized void setLimit(int calls) {
    limit = calls;
    for (CallPool pool = OUTERMOST; pool != null; pool = pool.resize(calls)) {}
  }

  /** Returns the next pool, if any. */
  private synchronized @Nullable CallPool resize(int calls) {
    queue.setLimit(calls);
    return nested;
  }

  private synchronized CallPool nested() {
    if (nested == null) {
      nested = new CallPool();
    }
    return nested;
  }

  /** Where the calls go, once they are {@linkplain #enclose enclosed}. */
  public Executor executor() {
    return queue;
  }

  /** Wraps a call, so that the calls of the tasks that it starts count as nested in it. */
  public <T extends @Nullable Object> Callable<T> enclose(Callable<T> work) {
    return () -> {
      Call call = new Call();
      call.pool = this;
      ENCLOSING.set(call);
      count(1);
      try {
        return work.call();
      } finally {
        call.pool = null;
        ENCLOSING.remove();
        count(-1);
      }
    };
  }

  private synchronized void count(int calls) {
    inProgress += calls;
    if (inProgress == 0) {
      nested = null;
    }
  }
}
