package io.dueloop.internal.signal;

import io.dueloop.internal.util.SharedThreads;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * The second Ctrl-C. While its shutdown hooks run, the JVM itself takes no notice of one, so a long
 * clean-up could be ended only by SIGKILL.
 */
public final class ForcedExit {
  /** What shells report for a process that SIGINT ended. */
  private static final int STATUS = 130;

  /** A report can block, on a logger's lock or a full pipe. */
  private static final long REPORTING_MILLIS = 2_000;

  private static final List<Runnable> REPORTS = new CopyOnWriteArrayList<>();

  private ForcedExit() {}

  /**
   * If the JVM is exiting, lets Ctrl-C from now on run the report and halt it. On a JVM that cannot
   * handle signals, this does nothing.
   */
  public static void allowIfExiting(Runnable report) {
    if (!isJvmExiting()) {
      return;
    }
    REPORTS.add(report);
    try {
      ProcessSignal.named("INT").setFallback(ForcedExit::reportAndHalt);
    } catch (UnsupportedOperationException noSignals) {
      // The clean-up still ends with its grace period.
    }
  }

  private static boolean isJvmExiting() {
    try {
      Runtime.getRuntime().removeShutdownHook(Thread.currentThread());
      return false;
    } catch (IllegalStateException exiting) {
      return true;
    }
  }

  private static void reportAndHalt() {
    try {
      Thread reporter = SharedThreads.create("dueloop-exit", () -> REPORTS.forEach(Runnable::run));
      reporter.start();
      reporter.join(REPORTING_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      Runtime.getRuntime().halt(STATUS);
    }
  }
}
