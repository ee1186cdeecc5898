package io.dueloop.internal.signal;

import io.dueloop.internal.util.JvmExit;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.SharedThreads;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How the process stops. The JVM answers INT, TERM and HUP by starting all shutdown hooks at once,
 * so that logging and the like end while the program still cleans up. So we handle those signals,
 * and take these steps in order:
 *
 * <ol>
 *   <li>Each {@link Run} is stopped, and its caller gets time to unwind.
 *   <li>The main thread, unless it was such a caller, gets a moment to end.
 *   <li>The JVM exits with the signal's usual status, which starts the hooks.
 *   <li>After the other hooks, ours closes what is {@link LeftOpen}.
 * </ol>
 *
 * <p>If the JVM exits in another way, our hook takes step 1, side by side with the other hooks.
 *
 * <p>The handlers and the hook are removed when nothing needs them, so that they hold no class
 * loader. They stay once the main thread has made a run, since it may make another. The class's
 * monitor guards all state, and is never held during a wait.
 */
public final class ProcessExit {
  /** One call of {@code Async.run}. */
  public interface Run {
    Thread caller();

    Duration grace();

    /** Cancels it and waits, within a bound. Returns whether it has ended. */
    boolean stop();
  }

  /** What shells add to the number of the signal that ended a process. */
  private static final int STATUS_BASE = 128;

  private static final List<ProcessSignal> SIGNALS = ProcessSignal.thoseOf("INT", "TERM", "HUP");
  private static final Thread HOOK = SharedThreads.create("dueloop-hook", ProcessExit::atExit);

  /** The runs that go on, and that nobody stops yet. */
  private static final Set<Run> RUNS = new LinkedHashSet<>();

  /** A thread for each run that is being stopped, since each has bounds of its own. */
  private static final Queue<Thread> STOPPERS = new ArrayDeque<>();

  /** Callers that the signal has not reached as a cancellation. Their next run brings it. */
  private static final Set<Thread> UNAWARE = new HashSet<>();

  /** Callers that have been given their time to unwind. None gets it twice. */
  private static final Set<Thread> UNWINDING = new HashSet<>();

  private static final LeftOpen LEFT_OPEN = new LeftOpen();

  /** The main thread, once it has made a run. */
  private static @Nullable Thread mainCaller;

  private static boolean installed;
  private static boolean stopping;

  private ProcessExit() {}

  /**
   * On the caller's thread, before a run. Returns false if the run must not begin, because a signal
   * came since the caller's last one. Either way, {@link #runEnded} must follow.
   */
  public static synchronized boolean runBegins(Run run) {
    if (JvmExit.hasBegun()) {
      return true; // It is part of somebody's clean-up.
    }
    if (UNAWARE.contains(run.caller())) {
      startStopper(run);
      return false;
    }
    if (ThreadWaits.isMain(run.caller())) {
      mainCaller = run.caller();
    }
    RUNS.add(run);
    updateHandlers();
    return true;
  }

  /** Once a caller has seen a cancellation, its later runs are clean-up, and are left to run. */
  public static synchronized void runEnded(Run run, boolean cancelled) {
    RUNS.remove(run);
    if (cancelled) {
      UNAWARE.remove(run.caller());
    }
    updateHandlers();
  }

  /** Has a signal close a service that nobody else does, until {@link #forget}. */
  public static synchronized void closeServiceAtExit(Runnable close, Duration grace) {
    long phase = Nanos.of(grace);
    LEFT_OPEN.services.put(close, Nanos.plus(phase, phase));
    updateHandlers();
  }

  /** The same for a loop on a thread of its own. */
  public static synchronized void closeLoopAtExit(Runnable close, Duration grace) {
    LEFT_OPEN.loops.put(close, Nanos.of(grace));
    updateHandlers();
  }

  public static synchronized void forget(Runnable close) {
    LEFT_OPEN.services.remove(close);
    LEFT_OPEN.loops.remove(close);
    updateHandlers();
  }

  /** Whether a signal or an exit has begun to end the process. */
  public static synchronized boolean isStopping() {
    return stopping || JvmExit.hasBegun();
  }

  private static void updateHandlers() {
    boolean needed = mainCaller != null || !RUNS.isEmpty() || !LEFT_OPEN.isEmpty();
    if (needed != installed && !stopping) {
      setInstalled(needed);
    }
  }

  private static void setInstalled(boolean wanted) {
    try {
      if (wanted) {
        Runtime.getRuntime().addShutdownHook(HOOK);
      } else {
        Runtime.getRuntime().removeShutdownHook(HOOK);
      }
    } catch (IllegalStateException exiting) {
      return; // The hooks are running already.
    }
    installed = wanted;
    for (ProcessSignal signal : SIGNALS) {
      signal.replaceJvmExit(wanted ? () -> onSignal(signal) : null);
    }
  }

  private static void onSignal(ProcessSignal signal) {
    if (!beginStopping(STATUS_BASE + signal.number()) && signal.isInterrupt()) {
      ForcedExit.reportAndHalt();
    }
  }

  /** Returns false if that has been done. */
  private static synchronized boolean beginStopping(int status) {
    if (isStopping()) {
      return false;
    }
    // It is no daemon, or the end of the main thread would end the JVM with a status of 0 or 1.
    Thread exit = SharedThreads.create("dueloop-exit", () -> unwindAndExit(status));
    exit.setDaemon(false);
    exit.start();
    stopping = true;
    if (mainCaller != null) {
      UNAWARE.add(mainCaller);
    }
    RUNS.forEach(run -> UNAWARE.add(run.caller()));
    stopRuns();
    return true;
  }

  private static void unwindAndExit(int status) {
    try {
      awaitStoppers();
      if (mainThreadMayBeAboutToEnd()) {
        ThreadWaits.awaitMainBriefly();
        awaitStoppers();
      }
      LEFT_OPEN.hooksAreAboutToStart();
    } finally {
      Runtime.getRuntime().exit(status);
    }
  }

  /** It is between two runs or after its last, or may have waited for another thread's. */
  private static synchronized boolean mainThreadMayBeAboutToEnd() {
    return UNWINDING.stream().noneMatch(ThreadWaits::isMain)
        && (mainCaller != null || !UNWINDING.isEmpty());
  }

  private static void atExit() {
    stopRuns();
    awaitStoppers();
    LEFT_OPEN.closeAfterOtherHooks();
  }

  private static synchronized void stopRuns() {
    stopping = true;
    new ArrayList<>(RUNS).forEach(ProcessExit::startStopper);
  }

  private static void startStopper(Run run) {
    RUNS.remove(run);
    long longestClose = LEFT_OPEN.longestCloseNanos(); // The caller may be the one to close them.
    boolean first = UNWINDING.add(run.caller());
    Thread stopper =
        SharedThreads.create(
            "dueloop-stop",
            () -> {
              if (run.stop() && first) {
                ThreadWaits.awaitUnwinding(
                    run.caller(), Math.max(Nanos.of(run.grace()), longestClose));
              }
            });
    stopper.start();
    STOPPERS.add(stopper);
  }

  private static void awaitStoppers() {
    for (Thread stopper = liveStopper(); stopper != null; stopper = liveStopper()) {
      ThreadWaits.join(stopper);
    }
  }

  private static synchronized @Nullable Thread liveStopper() {
    while (!STOPPERS.isEmpty() && !STOPPERS.element().isAlive()) {
      STOPPERS.remove();
    }
    return STOPPERS.peek();
  }
}
