package io.dueloop.internal.signal;

import io.dueloop.internal.util.SharedThreads;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** The second Ctrl-C, which ends a long clean-up at once. */
public final class ForcedExit {
  /** What shells report for a process that SIGINT ended. */
  private static final int STATUS = 130;

  /** A report can block, on a logger's lock or a full pipe. */
  private static final long REPORTING_MILLIS = 2_000;

  private static final List<Runnable> REPORTS = new CopyOnWriteArrayList<>();

  private static final Set<Runnable> CLEAN_UPS = ConcurrentHashMap.newKeySet();

  private ForcedExit() {}

  /** If the process is stopping, has a forced exit run the report first. */
  public static void addReportIfStopping(Runnable report) {
    if (ProcessExit.isStopping()) {
      REPORTS.add(report);
    }
  }

  /** Has {@code action} run before a forced exit, to end something that would outlive the JVM. */
  public static void addCleanUp(Runnable action) {
    CLEAN_UPS.add(action);
  }

  public static void removeCleanUp(Runnable action) {
    CLEAN_UPS.remove(action);
  }

  static void reportAndHalt() {
    try {
      Thread reporter = SharedThreads.create("dueloop-halt", () -> REPORTS.forEach(Runnable::run));
      reporter.start();
      CLEAN_UPS.forEach(Runnable::run);
      reporter.join(REPORTING_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      Runtime.getRuntime().halt(STATUS);
    }
  }
}
