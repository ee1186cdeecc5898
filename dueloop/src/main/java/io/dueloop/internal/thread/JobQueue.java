package io.dueloop.internal.thread;

import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The jobs that wait for a pool's threads, in a queue that a job can leave in constant time, which
 * it cannot in the JDK's. The pool only gets turns, each of which runs the job that is first by
 * then. There are never fewer turns than jobs, and the turn of a job that left serves a later one.
 * Any thread may use it.
 */
final class JobQueue implements Executor {
  private final Executor pool;
  private final Runnable turn = this::runFirst;
  private final Set<Runnable> jobs = new LinkedHashSet<>();
  private int turns;

  JobQueue(Executor pool) {
    this.pool = pool;
  }

  @Override
  public synchronized void execute(Runnable job) {
    if (turns <= jobs.size()) {
      pool.execute(turn);
      turns++;
    }
    jobs.add(job);
  }

  synchronized void remove(Runnable job) {
    jobs.remove(job);
  }

  private void runFirst() {
    Runnable job = takeFirst();
    if (job != null) {
      job.run();
    }
  }

  private synchronized @Nullable Runnable takeFirst() {
    turns--;
    Iterator<Runnable> waiting = jobs.iterator();
    if (!waiting.hasNext()) {
      return null;
    }
    Runnable first = waiting.next();
    waiting.remove();
    return first;
  }
}
