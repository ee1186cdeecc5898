package io.dueloop.internal.watchdog;

import static java.time.Duration.ofNanos;

import io.dueloop.internal.timer.Overdue;
import io.dueloop.internal.util.Log;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Where the watchdog and a loop meet. The watchdog leaves word of a stall or a long iteration, and
 * the loop, which alone may look at its timers, completes the report once that is over.
 */
public final class StallTracker {
  /** A runtime made with jlink may lack it. */
  private static final boolean HAS_FLIGHT_RECORDER =
      ModuleLayer.boot().findModule("jdk.jfr").isPresent();

  private record OpenStall(Culprit culprit, long since, CompletableFuture<Boolean> announced) {}

  private record LongIteration(long iteration, long since, long thresholdNanos) {}

  private final String loopName;
  private final WatchedLoop loop;
  private final StallListener listener;
  private final AtomicLong stalls = new AtomicLong();
  private final AtomicLong lags = new AtomicLong();
  private volatile @Nullable OpenStall open;
  private volatile @Nullable LongIteration suspected;

  /** What the stalls of one iteration took, which is no part of its lag. */
  private long stalledNanos;

  private long stalledIteration;

  StallTracker(String loopName, WatchedLoop loop, StallListener listener) {
    this.loopName = loopName;
    this.loop = loop;
    this.listener = listener;
  }

  /** On the watchdog's thread. */
  void beginStall(Culprit culprit, long since) {
    OpenStall stall = new OpenStall(culprit, since, new CompletableFuture<>());
    open = stall;
    stalls.incrementAndGet();
    try {
      safely(() -> listener.stallStarted(report(stall, Overdue.NONE)));
    } finally {
      stall.announced.complete(true);
    }
  }

  /** The one thing that the loop asks after each callback. */
  public boolean isStalled() {
    return open != null;
  }

  /** On the loop, as the callback has returned. */
  public @Nullable StallRecord endStall() {
    OpenStall stall = takeOpen();
    if (stall == null) {
      return null;
    }
    StallRecord report = end(stall, loop.overdue());
    long iteration = loop.iteration();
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

  /**
   * A filling heap stalls the loop, so this may first run in a full heap. A lambda that failed to
   * link there would fail for good, and end every loop at its next stall. A class is loaded again.
   */
  private StallRecord end(OpenStall stall, Overdue overdue) {
    StallRecord report = report(stall, overdue);
    stall.announced.thenRun(
        new Runnable() {
          @Override
          public void run() {
            if (HAS_FLIGHT_RECORDER) {
              safely(() -> FlightEvents.stall(loopName, report));
            }
            safely(() -> listener.stallEnded(report));
          }
        });
    return report;
  }

  private static StallRecord report(OpenStall stall, Overdue overdue) {
    return new StallRecord(stall.culprit, ofNanos(System.nanoTime() - stall.since), overdue);
  }

  /** On the watchdog's thread. */
  void suspectLag(long iteration, long since, long thresholdNanos) {
    suspected = new LongIteration(iteration, since, thresholdNanos);
  }

  public boolean suspectsLag() {
    return suspected != null;
  }

  /** On the loop, after each iteration. */
  public void endIteration(int callbacks) {
    LongIteration slow = suspected;
    if (slow == null) {
      return;
    }
    suspected = null;
    long nanos =
        System.nanoTime() - slow.since - (stalledIteration == slow.iteration ? stalledNanos : 0);
    if (slow.iteration == loop.iteration() && nanos >= slow.thresholdNanos) {
      lags.incrementAndGet();
      Overdue overdue = loop.overdue();
      safely(() -> listener.lagged(ofNanos(nanos), callbacks, overdue));
    }
  }

  /** On the loop. */
  public void timerWasLate(Runnable timer, long nanos) {
    if (HAS_FLIGHT_RECORDER) {
      FlightEvents.lateTimer(loopName, timer, nanos);
    }
  }

  public long stalls() {
    return stalls.get();
  }

  public long lags() {
    return lags.get();
  }

  private void safely(Runnable report) {
    try {
      report.run();
    } catch (Throwable error) {
      Log.errorSafely("The observer of loop " + Log.quote(loopName) + " threw", error);
    }
  }
}
