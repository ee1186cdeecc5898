package io.dueloop.sim.internal.search;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.dueloop.internal.loop.World;
import io.dueloop.internal.util.Sneaky;
import io.dueloop.sim.internal.report.FailureMessage;
import io.dueloop.sim.internal.report.ReportedFailure;
import io.dueloop.sim.internal.run.Outcome;
import io.dueloop.sim.internal.run.SimThread;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;

/**
 * Runs a search on a {@link SimThread}. The caller waits for it, shows its progress, and gives up
 * on it if one iteration of a host's loop blocks: in a simulation, nobody else runs who could end
 * that wait.
 */
public final class Supervisor {
  private static final long POLL_NANOS = MILLISECONDS.toNanos(100);
  private static final long PROGRESS_NANOS = SECONDS.toNanos(10);

  private final SimThread thread;
  private final FutureTask<Totals> search;

  private Supervisor(Function<SimThread, Totals> work) {
    thread = new SimThread(this::runSearch);
    search = new FutureTask<>(() -> work.apply(thread));
  }

  private void runSearch() {
    search.run();
  }

  /** Runs the work on a new thread, and returns its result or throws its exception. */
  public static Totals perform(Function<SimThread, Totals> work) {
    checkCore();
    long blockingLimit = Seeds.number("dueloop.sim.stepSeconds", 10);
    if (blockingLimit < 1) {
      throw new IllegalArgumentException(
          "dueloop.sim.stepSeconds is " + blockingLimit + ". Pass 1 or more.");
    }
    return new Supervisor(work).startAndAwait(SECONDS.toNanos(blockingLimit));
  }

  private static void checkCore() {
    if (World.version() != World.VERSION) {
      throw new IllegalStateException(
          "dueloop and dueloop-sim are of different releases. Give both the same version.");
    }
  }

  private Totals startAndAwait(long blockingLimitNanos) {
    thread.start();
    try {
      return poll(blockingLimitNanos);
    } catch (ExecutionException failed) {
      throw Sneaky.<RuntimeException>rethrow(requireNonNull(failed.getCause()));
    } catch (InterruptedException e) {
      thread.abandon();
      Thread.currentThread().interrupt();
      throw new IllegalStateException(
          "The simulation was interrupted when " + thread.progress() + ".", e);
    }
  }

  private Totals poll(long blockingLimitNanos) throws InterruptedException, ExecutionException {
    long seen = -1;
    long pollsUnmoved = 0;
    for (long polls = 1; ; polls++) {
      try {
        return search.get(POLL_NANOS, NANOSECONDS);
      } catch (TimeoutException stillRunning) {
        long now = thread.crossings();
        pollsUnmoved = now == seen && now % 2 == 1 ? pollsUnmoved + 1 : 0;
        seen = now;
      }
      if (pollsUnmoved * POLL_NANOS >= blockingLimitNanos) {
        Outcome blocked = thread.blocked(blockingLimitNanos);
        ReportedFailure failure = FailureMessage.of(blocked, requireNonNull(blocked.verdict()), "");
        thread.abandon();
        throw failure;
      }
      if (polls % (PROGRESS_NANOS / POLL_NANOS) == 0) {
        System.err.println("Simulating: " + thread.progress() + ".");
      }
    }
  }
}
