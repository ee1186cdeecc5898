package io.dueloop.internal.timer;

import static java.time.Duration.ofNanos;

import io.dueloop.internal.queue.ReadyQueue;
import io.dueloop.internal.util.Nanos;
import java.util.LongSummaryStatistics;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;

/**
 * How late a loop's timers are. It uses the iteration's one reading of the clock, so it misses the
 * time that a timer then waits in the ready queue, unless that was a stall. The loop writes it, and
 * other threads get recent answers.
 */
public final class Lateness {
  private static final long NOTABLE_NANOS = 10 * Nanos.MILLI;

  private final TimerQueue queue;
  private final ReadyQueue ready;
  private final ObjLongConsumer<Runnable> whenNotablyLate;

  /**
   * When due timers were last taken. A timer with an earlier deadline was set for the past, so its
   * lateness counts from here.
   */
  private long lastLook;

  private long timers;
  private long totalNanos;
  private long worstNanos;

  /**
   * {@code whenNotablyLate} hears of an iteration's latest timer, if that is 10 ms late or more.
   */
  public Lateness(TimerQueue queue, ReadyQueue ready, ObjLongConsumer<Runnable> whenNotablyLate) {
    this.queue = queue;
    this.ready = ready;
    this.whenNotablyLate = whenNotablyLate;
  }

  /** Moves the timers that are due by {@code time} to the ready queue. */
  public void takeDue(long now, long time) {
    int first = ready.tail();
    long sum = queue.moveDue(time, lastLook, ready);
    int count = ready.tail() - first;
    if (count > 0) {
      timers += count;
      totalNanos = Nanos.plus(totalNanos, sum + count * (now - time));
      TimerEntry latest = (TimerEntry) ready.get(first);
      note(latest, now - Math.max(latest.when(), lastLook));
    }
    lastLook = time;
  }

  private void note(TimerEntry timer, long nanos) {
    worstNanos = Math.max(worstNanos, nanos);
    if (nanos >= NOTABLE_NANOS) {
      whenNotablyLate.accept(timer, nanos);
    }
  }

  /** The timers that should have run by {@code now}, in the timer queue and in the ready queue. */
  public Overdue overdue(long now) {
    LongSummaryStatistics queued = new LongSummaryStatistics();
    queue.forEachDue(
        now,
        // No lambda, for the reason that StallTracker gives.
        new Consumer<TimerEntry>() {
          @Override
          public void accept(TimerEntry timer) {
            queued.accept(timer.deadline());
          }
        });
    int count = (int) queued.getCount();
    long earliest = Math.min(now, Math.max(queued.getMin(), lastLook));
    boolean noted = false;
    for (int position = ready.head(); position != ready.tail(); position++) {
      if (ready.get(position) instanceof TimerEntry timer && timer.isDue()) {
        count++;
        earliest = Math.min(earliest, Math.max(timer.when(), 0));
        if (!noted) {
          note(timer, now - earliest);
          noted = true;
        }
      }
    }
    return new Overdue(count, ofNanos(now - earliest));
  }

  public long timers() {
    return timers;
  }

  public long totalNanos() {
    return totalNanos;
  }

  public long worstNanos() {
    return worstNanos;
  }
}
