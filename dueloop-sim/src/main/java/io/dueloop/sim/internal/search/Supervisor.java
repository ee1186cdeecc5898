package io.dueloop.sim.internal.search;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.dueloop.internal.loop.World;
import io.dueloop.sim.internal.report.FailureMessage;
import io.dueloop.sim.internal.run.Agent;
import io.dueloop.sim.internal.run.Outcome;
import io.dueloop.sim.internal.run.SimThread;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs the jobs of a search on its {@link SimThread}s. The caller waits for them, shows their
 * progress, and gives up on a job if one iteration of a host's loop blocks: in a simulation, nobody
 * else runs who could end that wait.
 */
public final class Supervisor {
  private static final long POLL_NANOS = MILLISECONDS.toNanos(100);
  private static final long PROGRESS_NANOS = SECONDS.toNanos(10);

  /** How long a thread gets to end by itself, and then again after an interrupt. */
  private static final long GRACE_NANOS = SECONDS.toNanos(1);

  /** With the agent, two runs would meet at the JDK's locks, at times that do not repeat. */
  private final long mostThreads =
      Math.min(Seeds.positive("dueloop.sim.threads", 1), Agent.isInstalled() ? 1 : Long.MAX_VALUE);

  private final long blockingLimitNanos =
      SECONDS.toNanos(Seeds.positive("dueloop.sim.stepSeconds", 10));

  private final ReentrantLock lock = new ReentrantLock();
  private final Condition jobsWait = lock.newCondition();
  private final Condition batchIsOver = lock.newCondition();
  private final List<Worker> workers = new ArrayList<>();

  /** Those that have been told to end. Only the caller uses this. */
  private final List<SimThread> dismissed = new ArrayList<>();

  private @Nullable Batch<?> batch;
  private volatile String progress = "the first run is under way";
  private long progressShown = System.nanoTime();

  private final class Worker {
    final SimThread thread = new SimThread(this::work);
    Batch<?>.@Nullable Slot slot;
    long crossingsSeen;
    long pollsUnmoved;

    private void work() {
      for (Batch<?>.Slot next = exchange(() -> {}); next != null; ) {
        next = exchange(next.run(thread));
      }
    }

    /** Hands in what came of a job, and waits for the next. Null once dismissed. */
    private Batch<?>.@Nullable Slot exchange(Runnable handIn) {
      lock.lock();
      try {
        if (workers.contains(this)) {
          handIn.run();
        }
        while (workers.contains(this)) {
          slot = batch == null ? null : batch.take();
          if (slot != null) {
            jobsWait.signal();
            return slot;
          }
          if (batch != null && batch.isOver()) {
            batchIsOver.signal();
          }
          jobsWait.awaitUninterruptibly();
        }
        return null;
      } finally {
        lock.unlock();
      }
    }

    void failIfBlocked() {
      long now = thread.crossings();
      pollsUnmoved = now == crossingsSeen && now % 2 == 1 ? pollsUnmoved + 1 : 0;
      crossingsSeen = now;
      long unmoved = pollsUnmoved * POLL_NANOS;
      if (slot != null
          && (unmoved >= blockingLimitNanos
              || (unmoved == GRACE_NANOS && thread.isBlockedInInitializer()))
          && !isDebugged()) {
        Outcome blocked = thread.blocked(unmoved);
        slot.fail(FailureMessage.of(blocked, requireNonNull(blocked.verdict()), ""));
        dismiss();
        thread.abandon();
      }
    }

    void dismiss() {
      workers.remove(this);
      dismissed.add(thread);
      if (slot != null) {
        thread.cutShort();
      }
    }
  }

  private Supervisor() {}

  /** Whether the JVM was started for a debugger, where a step may stand at a breakpoint. */
  private static boolean isDebugged() {
    return ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .anyMatch(flag -> flag.startsWith("-agentlib:jdwp") || flag.startsWith("-Xrunjdwp"));
  }

  /** Runs a search on the calling thread, and ends the threads that it has used. */
  public static Totals perform(Function<Supervisor, Totals> search) {
    if (World.version() != World.VERSION) {
      throw new IllegalStateException(
          "dueloop and dueloop-sim are of different releases. Give both the same version.");
    }
    Supervisor supervisor = new Supervisor();
    try {
      return search.apply(supervisor);
    } finally {
      supervisor.endThreads();
    }
  }

  /** From any thread. */
  void setProgress(String text) {
    progress = text;
  }

  /** Waits until the work is done, or throws what the first job to fail has thrown. */
  <T> void run(Batch.Work<T> work) {
    Batch<T> jobs = new Batch<>(work);
    lock.lock();
    try {
      batch = jobs;
      while (workers.size() < Math.min(mostThreads, jobs.waitingJobs())) {
        Worker worker = new Worker();
        workers.add(worker);
        worker.thread.start();
      }
      jobsWait.signal();
      await(jobs);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("The simulation was interrupted when " + progress + ".", e);
    } finally {
      batch = null;
      workers.stream().filter(worker -> worker.slot != null).toList().forEach(Worker::dismiss);
      lock.unlock();
    }
    jobs.rethrowFailure();
  }

  private void await(Batch<?> jobs) throws InterruptedException {
    while (!jobs.isOver()) {
      if (!batchIsOver.await(POLL_NANOS, NANOSECONDS)) {
        List.copyOf(workers).forEach(Worker::failIfBlocked);
      }
      if (System.nanoTime() - progressShown >= PROGRESS_NANOS) {
        progressShown = System.nanoTime();
        System.err.println("Simulating: " + progress + ".");
      }
    }
  }

  /** An interrupt can close a channel that others share, so it is the second resort. */
  private void endThreads() {
    lock.lock();
    try {
      List.copyOf(workers).forEach(Worker::dismiss);
      jobsWait.signalAll();
    } finally {
      lock.unlock();
    }
    boolean interrupted = Thread.interrupted() || joinDismissed();
    dismissed.stream().filter(Thread::isAlive).forEach(SimThread::abandon);
    if (joinDismissed() || interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Returns whether the caller was interrupted. */
  private boolean joinDismissed() {
    long deadline = System.nanoTime() + GRACE_NANOS;
    try {
      for (SimThread thread : dismissed) {
        NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
      }
      return false;
    } catch (InterruptedException e) {
      return true;
    }
  }
}
