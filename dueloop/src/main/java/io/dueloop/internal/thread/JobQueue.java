package io.dueloop.internal.thread;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.dueloop.internal.util.Log;
import io.dueloop.internal.util.SharedThreads;
import io.dueloop.internal.util.Spinner;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a limited number of jobs at once on threads of {@link Workers#POOL}. The rest wait in order,
 * in a queue that a job can leave in constant time, which it cannot in the JDK's. Any thread may
 * use it.
 */
final class JobQueue implements Executor {
  private static final int STALL_SECONDS = 30;

  private final String what;
  private final String cure;
  private final Executor afterDelay;
  private final Set<Runnable> waiting = new LinkedHashSet<>();
  private int limit;
  private int threads;
  private long begun;
  private boolean watching;

  /** Whether a thread has found no job, and spins for the next before it retires. */
  private boolean lingering;

  /** Whether a job has come that counts on that thread. */
  private volatile boolean called;

  private final Spinner spinner = new Spinner();

  @SuppressWarnings("UnnecessaryLambda") // Linking it later may fail in a full heap.
  private final BooleanSupplier isCalled = () -> called;

  /** {@code what} names the jobs, and {@code cure} ends the warning that they are stuck. */
  JobQueue(int limit, String what, String cure) {
    this(limit, what, cure, JobQueue::afterStallPeriod);
  }

  JobQueue(int limit, String what, String cure, Executor afterDelay) {
    this.limit = limit;
    this.what = what;
    this.cure = cure;
    this.afterDelay = afterDelay;
  }

  private static void afterStallPeriod(Runnable check) {
    CompletableFuture.delayedExecutor(STALL_SECONDS, SECONDS, Workers.POOL).execute(check);
  }

  @Override
  public synchronized void execute(Runnable job) {
    boolean forLingering = lingering && !called && threads <= limit;
    if (!forLingering && threads < limit) {
      addThread();
    } else if (!forLingering && !watching) {
      watch();
    }
    waiting.add(job);
    if (forLingering) {
      called = true;
    }
  }

  synchronized void remove(Runnable job) {
    waiting.remove(job);
  }

  /** A lower limit lets the jobs that have begun run to their end. */
  synchronized void setLimit(int jobs) {
    limit = jobs;
    for (int more = Math.min(limit - threads, waiting.size()); more > 0; more--) {
      addThread();
    }
  }

  private void addThread() {
    Runnable work = this::work;
    Workers.POOL.execute(() -> SharedThreads.retryWhileHeapIsFull(work));
    threads++;
  }

  private void work() {
    for (Runnable job = next(); job != null; job = next()) {
      try {
        job.run();
      } catch (Throwable failure) {
        Log.errorSafely("One of the " + what + " failed", failure);
      }
      Thread.interrupted(); // It was meant for that job.
    }
  }

  /** Returns null if the thread has retired. */
  private @Nullable Runnable next() {
    synchronized (this) {
      if (!waiting.isEmpty() || lingering) {
        return takeOrRetire();
      }
      lingering = true;
    }
    try {
      spinner.spinUntil(isCalled);
    } finally {
      stopLingering();
    }
    return takeOrRetire();
  }

  private synchronized void stopLingering() {
    lingering = false;
    called = false;
  }

  private synchronized @Nullable Runnable takeOrRetire() {
    if (waiting.isEmpty() || threads > limit) {
      threads--;
      return null;
    }
    Iterator<Runnable> jobs = waiting.iterator();
    Runnable first = jobs.next();
    jobs.remove();
    begun++;
    return first;
  }

  private void watch() {
    long begunBefore = begun;
    afterDelay.execute(
        () -> {
          String stall = stallSince(begunBefore);
          if (stall != null) {
            Log.warning(stall);
          }
        });
    watching = true;
  }

  /** Returns a warning if the queue has not moved. If it has, and is not empty, watches on. */
  private synchronized @Nullable String stallSince(long begunBefore) {
    watching = false;
    if (waiting.isEmpty()) {
      return null;
    }
    if (begun != begunBefore) {
      watch();
      return null;
    }
    return "%d %s wait for a thread, and none of the %d in progress has ended for %d s. %s"
        .formatted(waiting.size(), what, threads, STALL_SECONDS, cure);
  }
}
