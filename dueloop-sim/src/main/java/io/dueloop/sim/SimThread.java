package io.dueloop.sim;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.dueloop.internal.loop.World;
import io.dueloop.internal.util.Sneaky;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The thread of one search. Its caller waits for it, shows its progress, and gives up on it if one
 * step of a host blocks: in a simulation, nobody else runs who could end that wait.
 */
final class SimThread extends Thread implements World.Runner {
  private static final long LOOK_NANOS = MILLISECONDS.toNanos(100);
  private static final long PROGRESS_NANOS = SECONDS.toNanos(10);

  private final FutureTask<Report> search;
  private final Map<Class<?>, Object> shared = new HashMap<>();

  /** Counts the entries into hosts' code and the exits from it, so it is odd while inside. */
  private final AtomicLong crossings = new AtomicLong();

  /** The boot whose code ran last. It is published by {@link #crossings}. */
  private @Nullable HostProcess inside;

  private volatile @Nullable Run run;
  private volatile String progress = "the first run is under way";
  private volatile boolean abandoned;

  private SimThread(Function<SimThread, Report> work) {
    super("dueloop-simulation");
    setDaemon(true);
    search = new FutureTask<>(() -> work.apply(this));
  }

  /** Runs the work on a new such thread, and returns its result or throws its exception. */
  static Report perform(Function<SimThread, Report> work) {
    checkCore();
    long stepLimit = Seeds.number("dueloop.sim.stepSeconds", 10);
    if (stepLimit < 1) {
      throw new IllegalArgumentException(
          "dueloop.sim.stepSeconds is " + stepLimit + ". Pass 1 or more.");
    }
    SimThread thread = new SimThread(work);
    thread.start();
    try {
      return thread.supervise(SECONDS.toNanos(stepLimit));
    } catch (ExecutionException failed) {
      Throwable error = requireNonNull(failed.getCause());
      throw Sneaky.<RuntimeException>rethrow(
          error instanceof SimulationFailure ? error.fillInStackTrace() : error);
    } catch (InterruptedException e) {
      thread.abandon();
      Thread.currentThread().interrupt();
      throw new IllegalStateException(
          "The simulation was interrupted when " + thread.progress + ".", e);
    }
  }

  private static void checkCore() {
    if (World.version() != World.VERSION) {
      throw new IllegalStateException(
          "dueloop and dueloop-sim are of different releases. Give both the same version.");
    }
  }

  @Override
  public void run() {
    search.run();
  }

  private Report supervise(long stepLimitNanos) throws InterruptedException, ExecutionException {
    long seen = -1;
    long looksUnmoved = 0;
    for (long looks = 1; ; looks++) {
      try {
        return search.get(LOOK_NANOS, NANOSECONDS);
      } catch (TimeoutException stillRunning) {
        long now = crossings.get();
        looksUnmoved = now == seen && now % 2 == 1 ? looksUnmoved + 1 : 0;
        seen = now;
      }
      if (looksUnmoved * LOOK_NANOS >= stepLimitNanos) {
        throw blocked(stepLimitNanos);
      }
      if (looks % (PROGRESS_NANOS / LOOK_NANOS) == 0) {
        System.err.println("Simulating: " + progress + ".");
      }
    }
  }

  /** The thread stands still, so its run can be read from here. */
  private SimulationFailure blocked(long nanos) {
    HostProcess boot = requireNonNull(inside);
    Run stuck = requireNonNull(run);
    IllegalStateException where = new IllegalStateException("The step was here.");
    where.setStackTrace(holder().getStackTrace());
    Verdict verdict =
        new Verdict(
            Search.NOT_REPEATABLE,
            "One step of "
                + boot.host
                + " has blocked for "
                + NANOSECONDS.toSeconds(nanos)
                + " s of real time",
            "\n  All hosts share one thread, so none can wait for another with a latch or a lock. Use a socket, or Async.await of a CompletableFuture. In a debugger, raise -Ddueloop.sim.stepSeconds."
                + Verdict.lines(Verdict.usersFrames(List.of(where.getStackTrace()))),
            where);
    SimulationFailure failure = FailureMessage.of(stuck.outcome(verdict), verdict, "");
    abandon();
    return failure;
  }

  private Thread holder() {
    HostProcess boot = inside;
    Thread holder = boot == null ? null : boot.stepper.holder();
    return holder != null ? holder : this;
  }

  /** Has the thread end its run and free its tasks, if an interrupt can get it to. */
  private void abandon() {
    abandoned = true;
    Run present = run;
    if (present != null) {
      present.fail(Verdict.of("The search was abandoned", ""));
    }
    holder().interrupt();
  }

  Outcome play(Run next, Simulation.Scenario scenario) {
    run = next;
    Outcome outcome = abandoned ? null : next.play(scenario);
    if (outcome == null || abandoned) {
      throw new CancellationException("Nobody waits for this search.");
    }
    return outcome;
  }

  void enter(HostProcess boot) {
    inside = boot;
    crossings.setRelease(crossings.getPlain() + 1);
  }

  /**
   * All hosts share this thread, so an interrupt that one leaves behind must not reach the next.
   */
  void leave() {
    if (isInterrupted() && !abandoned) {
      Thread.interrupted();
    }
    crossings.setRelease(crossings.getPlain() + 1);
  }

  /** The boot whose step or blocking call is under way, if any. */
  @Nullable HostProcess running() {
    return crossings.getPlain() % 2 == 1 ? inside : null;
  }

  /** Runs code of a host under the limit on real time. */
  void watched(HostProcess boot, Runnable code) {
    enter(boot);
    try {
      code.run();
    } finally {
      leave();
    }
  }

  /** From any thread: whether the caller is this thread, or a task that it is running. */
  boolean isCurrent() {
    Thread caller = Thread.currentThread();
    return caller == this || caller == holder();
  }

  void setProgress(String text) {
    progress = text;
  }

  <T> T shared(Class<T> type, Supplier<T> factory) {
    return type.cast(shared.computeIfAbsent(type, absent -> factory.get()));
  }
}
