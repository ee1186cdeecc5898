package io.dueloop;

import static java.time.Duration.ofNanos;

import io.dueloop.internal.Jdk;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Where the watchdog and a loop meet. The watchdog leaves word of a stall or a long iteration, and
 * the loop, which alone may look at its timers, completes the report once that is over.
 */
final class StallTracker {
  private record OpenStall(Culprit culprit, long since, CompletableFuture<Boolean> announced) {}

  private record LongIteration(long iteration, long since) {}

  private final Engine engine;
  private final LoopObserver observer;
  private final AtomicLong stalls = new AtomicLong();
  private final AtomicLong lags = new AtomicLong();
  private volatile @Nullable OpenStall open;
  private volatile @Nullable LongIteration suspected;

  /** What the stalls of one iteration took, which is no part of its lag. */
  private long stalledNanos;

  private long stalledIteration;

  StallTracker(Engine engine, @Nullable LoopObserver observer) {
    this.engine = engine;
    this.observer = observer != null ? observer : new StallLog(engine.toString());
  }

  /** On the watchdog's thread. */
  void beginStall(Culprit culprit, long since) {
    OpenStall stall = new OpenStall(culprit, since, new CompletableFuture<>());
    open = stall;
    stalls.incrementAndGet();
    try {
      safely(() -> observer.stallStarted(report(stall, Overdue.NONE)));
    } finally {
      stall.announced.complete(true);
    }
  }

  /** The one thing that the loop asks after each callback. */
  boolean isStalled() {
    return open != null;
  }

  /** On the loop, as the callback has returned. */
  @Nullable Stall endStall() {
    OpenStall stall = takeOpen();
    if (stall == null) {
      return null;
    }
    StallReport report = end(stall, engine.lateness.overdue());
    long iteration = engine.iteration.count();
    stalledNanos = (iteration == stalledIteration ? stalledNanos : 0) + report.duration().toNanos();
    stalledIteration = iteration;
    return report;
  }

  /** On the watchdog's thread, for a callback that returned just as it was blamed. */
  void endMissedStall() {
    OpenStall stall = takeOpen();
    if (stall != null) {
      end(stall, Overdue.NONE);
    }
  }

  private synchronized @Nullable OpenStall takeOpen() {
    OpenStall stall = open;
    open = null;
    return stall;
  }

  private StallReport end(OpenStall stall, Overdue overdue) {
    StallReport report = report(stall, overdue);
    stall.announced.thenRun(
        () -> {
          if (Jdk.HAS_FLIGHT_RECORDER) {
            safely(() -> FlightEvents.stall(engine.name, report));
          }
          safely(() -> observer.stallEnded(report));
        });
    return report;
  }

  private static StallReport report(OpenStall stall, Overdue overdue) {
    return new StallReport(
        stall.culprit, ofNanos(System.nanoTime() - stall.since), overdue.timers(), overdue.worst());
  }

  /** On the watchdog's thread. */
  void suspectLag(long iteration, long since) {
    suspected = new LongIteration(iteration, since);
  }

  boolean suspectsLag() {
    return suspected != null;
  }

  /** On the loop, after each iteration. */
  void endIteration(int callbacks) {
    LongIteration slow = suspected;
    if (slow == null) {
      return;
    }
    suspected = null;
    long nanos =
        System.nanoTime() - slow.since - (stalledIteration == slow.iteration ? stalledNanos : 0);
    if (slow.iteration == engine.iteration.count() && nanos >= engine.sampler.thresholdNanos()) {
      Overdue overdue = engine.lateness.overdue();
      lags.incrementAndGet();
      safely(
          () ->
              observer.lagged(
                  new LagReport(ofNanos(nanos), callbacks, overdue.timers(), overdue.worst())));
    }
  }

  long stalls() {
    return stalls.get();
  }

  long lags() {
    return lags.get();
  }

  private void safely(Runnable report) {
    try {
      report.run();
    } catch (Throwable error) {
      FailureReporter.logSafely("The observer of " + engine + " threw", error);
    }
  }
}
