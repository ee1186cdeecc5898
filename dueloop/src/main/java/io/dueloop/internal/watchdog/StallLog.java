package io.dueloop.internal.watchdog;

import io.dueloop.internal.job.Frames;
import io.dueloop.internal.timer.Overdue;
import io.dueloop.internal.util.Log;
import io.dueloop.internal.util.Nanos;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The listener of a loop that has no observer. It logs ten reports in a row at most, and then one
 * in ten seconds.
 */
public final class StallLog implements StallListener {
  private static final long EVERY_NANOS = 10 * Nanos.SECOND;
  private static final int BURST = 10;

  private final String loop;

  /** Each report adds ten seconds to this. Reports are skipped while it is too far ahead. */
  private long paidOffAt = System.nanoTime();

  private int skipped;
  private volatile @Nullable Culprit logged;

  public StallLog(String loop) {
    this.loop = loop;
  }

  @Override
  public void stallStarted(StallRecord stall) {
    Culprit culprit = stall.culprit();
    String note = permit();
    if (note != null) {
      logged = culprit;
      Log.warning(
          culprit
              + " has been blocking "
              + loop
              + " for "
              + text(stall.duration())
              + "."
              + note
              + Frames.section("it is here:", culprit.stack()));
    }
  }

  @Override
  public void stallEnded(StallRecord stall) {
    Culprit culprit = stall.culprit();
    if (culprit == logged) {
      logged = null;
      Log.warning(
          culprit
              + " blocked "
              + loop
              + " for "
              + text(stall.duration())
              + ". "
              + timers(stall.overdue())
              + Frames.section(
                  culprit.isTask() ? "spawned:" : "scheduled:", culprit.scheduledAt()));
    }
  }

  @Override
  public void lagged(Duration duration, int callbacks, Overdue overdue) {
    String note = permit();
    if (note != null) {
      Log.warning(
          "An iteration of "
              + loop
              + " took "
              + text(duration)
              + " for "
              + callbacks
              + " callbacks, and no single one is to blame. "
              + timers(overdue)
              + note);
    }
  }

  /** Null if this report is to be skipped, and else what to say of those that were. */
  private synchronized @Nullable String permit() {
    long now = System.nanoTime();
    long debt = Math.max(0, paidOffAt - now);
    if (debt > (BURST - 1) * EVERY_NANOS) {
      skipped++;
      return null;
    }
    paidOffAt = now + debt + EVERY_NANOS;
    String note = skipped == 0 ? "" : " " + skipped + " earlier reports were left out.";
    skipped = 0;
    return note;
  }

  private static String timers(Overdue overdue) {
    int count = overdue.timers();
    return switch (count) {
      case 0 -> "No timer was delayed.";
      case 1 -> "1 timer behind it runs " + text(overdue.worst()) + " late.";
      default -> count + " timers behind it run up to " + text(overdue.worst()) + " late.";
    };
  }

  private static String text(Duration duration) {
    return Nanos.text(Nanos.of(duration));
  }
}
