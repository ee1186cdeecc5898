package io.dueloop;

import static java.time.Duration.ofNanos;

import io.dueloop.internal.Jdk;
import io.dueloop.internal.Nanos;

/**
 * How late a loop's timers are. It uses the iteration's one reading of the clock, so it misses the
 * time that a timer then waits in the ready queue, unless that was a stall. The loop writes it, and
 * other threads get recent answers.
 */
final class Lateness {
  private static final long NOTABLE_NANOS = 10 * Nanos.MILLI;

  private final Engine engine;

  /**
   * A deadline before the last look at the timers was past when it was set, and counts from here.
   */
  private long lastLook;

  private long timers;
  private long totalNanos;
  private long worstNanos;

  Lateness(Engine engine) {
    this.engine = engine;
  }

  /** Moves the timers that are due by {@code time} to the ready queue. */
  void takeDue(long now, long time) {
    ReadyQueue ready = engine.ready;
    int first = ready.tail();
    long sum = engine.timers.moveDue(time, lastLook, ready);
    int count = ready.tail() - first;
    if (count > 0) {
      timers += count;
      totalNanos = Nanos.plus(totalNanos, sum + count * (now - time));
      OneShotTimer latest = (OneShotTimer) ready.get(first);
      note(latest, now - Math.max(latest.when(), lastLook));
    }
    lastLook = time;
  }

  private void note(OneShotTimer timer, long nanos) {
    worstNanos = Math.max(worstNanos, nanos);
    if (nanos >= NOTABLE_NANOS && Jdk.HAS_FLIGHT_RECORDER) {
      FlightEvents.lateTimer(engine.name, timer, nanos);
    }
  }

  Overdue overdue() {
    long now = engine.time.now();
    int[] count = {0};
    long[] earliest = {now};
    engine.timers.forEachDue(
        now,
        timer -> {
          count[0]++;
          earliest[0] = Math.min(earliest[0], Math.max(timer.when(), lastLook));
        });
    boolean noted = false;
    for (int position = engine.ready.head(); position != engine.ready.tail(); position++) {
      if (engine.ready.get(position) instanceof OneShotTimer timer && timer.isDue()) {
        count[0]++;
        earliest[0] = Math.min(earliest[0], Math.max(timer.when(), 0));
        if (!noted) {
          note(timer, now - earliest[0]);
          noted = true;
        }
      }
    }
    return new Overdue(count[0], ofNanos(now - earliest[0]));
  }

  long timers() {
    return timers;
  }

  long totalNanos() {
    return totalNanos;
  }

  long worstNanos() {
    return worstNanos;
  }
}
