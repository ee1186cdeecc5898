package io.dueloop.internal.loop;

import io.dueloop.internal.job.Frames;
import io.dueloop.internal.job.Origin;
import io.dueloop.internal.timer.Lateness;
import io.dueloop.internal.timer.Oversleep;
import io.dueloop.internal.timer.TimerEntry;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.watchdog.BusyTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Waits for the first of a deadline, a ready channel, a hand-off and a stop.
 *
 * <p>A poller waits in whole milliseconds, and Linux lets such a wait overrun by 0.1%. So the
 * poller gets only the part of the time that it cannot overshoot. For the rest, the thread parks in
 * short slices and polls between them.
 *
 * <p>A park overruns too. So the sleep is set to end a <em>lead</em> before the deadline, and the
 * thread spins through whatever is left of the lead when it wakes. {@link Oversleep} chooses the
 * lead, unless the user has set a longer one.
 */
final class IdleWait {
  private static final long POLLER_MARGIN_NANOS = 200 * Nanos.MICRO;
  private static final long SLICE_NANOS = 100 * Nanos.MICRO;
  private static final int CROWD = 32;
  private static final long CROWD_WAIT_NANOS = 400 * Nanos.MICRO;

  /** While virtual time stands still, a closing loop must still notice that real time passes. */
  private static final long HELD_CLOCK_NANOS = 100 * Nanos.MILLI;

  private final Scheduler scheduler;
  private final Channels channels;
  private final PendingWork pending;
  private final StopRequest stop;
  private final Lateness lateness;
  private final BusyTime busyTime;
  private final long spinNanos;
  private final Oversleep oversleep = new Oversleep();
  private long timersAtLastWait;

  /** The thread to unpark, or null if the sleep is in the poller. */
  private volatile @Nullable Thread parked;

  IdleWait(
      Scheduler scheduler,
      Channels channels,
      PendingWork pending,
      StopRequest stop,
      Lateness lateness,
      BusyTime busyTime,
      long spinNanos) {
    this.scheduler = scheduler;
    this.channels = channels;
    this.pending = pending;
    this.stop = stop;
    this.lateness = lateness;
    this.busyTime = busyTime;
    this.spinNanos = spinNanos;
  }

  /** Polls I/O at least once. It may return before the deadline with nothing to show. */
  void pollUntil(long deadline) {
    scheduler.ready.trimIfEmpty();
    VirtualTime virtual = scheduler.time.virtual();
    if (virtual == null || deadline == Nanos.NEVER) {
      pollInRealTime(deadline);
    } else if (deadline <= scheduler.time.now()) {
      channels.pollNow();
    } else if (pending.holdsVirtualTime()) {
      pollFor(HELD_CLOCK_NANOS, 0);
    } else if (!pollFor(awaitsTheOutside() ? virtual.realWaitNanos : 0, 0)) {
      checkJump(virtual, deadline);
      scheduler.time.jumpTo(deadline);
    }
  }

  /**
   * A wake-up costs as much as a hundred timers. So while timers come in crowds, the loop wakes for
   * them less often, unless it is set to spend CPU time on punctuality.
   */
  private void pollInRealTime(long deadline) {
    long nanos = nanosUntil(deadline);
    if (nanos > SLICE_NANOS && scheduler.inbox.linger()) {
      nanos = nanosUntil(deadline);
    }
    if (nanos > 0 && spinNanos == 0 && hasRunACrowd() && nanos < CROWD_WAIT_NANOS) {
      pollFor(CROWD_WAIT_NANOS, 0);
    } else {
      pollFor(nanos, leadNanos(nanos));
    }
  }

  /** For a task that holds the baton and has nothing left to run. See {@code Inbox.linger}. */
  void linger() {
    if (scheduler.world == null
        && scheduler.time.virtual() == null
        && nanosUntil(scheduler.nextWakeUp()) > SLICE_NANOS) {
      scheduler.inbox.linger();
    }
  }

  private long nanosUntil(long deadline) {
    return deadline == Nanos.NEVER ? deadline : -Nanos.since(deadline, scheduler.time.now());
  }

  private long leadNanos(long waitNanos) {
    return Math.max(spinNanos, oversleep.leadNanos(waitNanos));
  }

  /** Since the last call. */
  private boolean hasRunACrowd() {
    long sinceLastWait = lateness.timers() - timersAtLastWait;
    timersAtLastWait += sinceLastWait;
    return sinceLastWait >= CROWD;
  }

  private boolean awaitsTheOutside() {
    return channels.needPolling() || pending.hasOutsideWork();
  }

  private void checkJump(VirtualTime virtual, long deadline) {
    if (virtual.mayJump() || stop.isShuttingDown()) {
      return;
    }
    List<TimerEntry> next = new ArrayList<>();
    scheduler.timers.forEachDue(deadline, next::add);
    if (!next.isEmpty()) {
      Origin origin = Origin.of(Collections.min(next, TimerEntry::compareRunOrder));
      throw new IllegalStateException(
          "The virtual clock of "
              + scheduler
              + " has reached its limit of "
              + virtual.jumpLimit
              + " jumps, and the next timer is "
              + origin.name()
              + ". Cancel a timer that repeats for ever, or raise the limit."
              + Frames.section("scheduled:", origin.scheduledAt()));
    }
  }

  /** Returns true if something happened, and false if the time, which is real, ran out. */
  private boolean pollFor(long nanos, long leadNanos) {
    if (isWanted()) {
      channels.pollNow(); // A steady stream of hand-offs must not starve the sockets.
      return true;
    }
    long started = System.nanoTime();
    try {
      for (long left = nanos; left > 0; left = nanos - (System.nanoTime() - started)) {
        if (isWanted() || pause(left - leadNanos)) {
          return true;
        }
      }
    } finally {
      busyTime.busy();
    }
    return channels.pollNow() || isWanted();
  }

  /** Sleeps for {@code nanos} or some of it, and returns whether a channel is ready. */
  private boolean pause(long nanos) {
    busyTime.waiting();
    if (nanos <= 0) {
      Thread.onSpinWait();
      return channels.pollNow();
    }
    if (!channels.needPolling()) {
      return sleep(Thread.currentThread(), nanos);
    }
    long coarse = nanos - nanos / 128 - POLLER_MARGIN_NANOS;
    return coarse >= Nanos.MILLI
        ? sleep(null, coarse)
        : channels.pollNow() || sleep(Thread.currentThread(), nextSlice(nanos));
  }

  /** Slices grow while the channels are quiet, since each costs a wake-up. */
  private long nextSlice(long nanos) {
    return Math.min(nanos, SLICE_NANOS * (1 + channels.quietPolls() / 4));
  }

  private boolean sleep(@Nullable Thread parking, long nanos) {
    parked = parking;
    if (!scheduler.inbox.announceSleep()) {
      return false;
    }
    try {
      // A stop that came before the announcement rang no alarm.
      if (stop.isPending()) {
        return false;
      }
      if (parking == null) {
        return channels.poll(nanos);
      }
      long started = System.nanoTime();
      LockSupport.parkNanos(this, nanos);
      oversleep.record(nanos, System.nanoTime() - started);
      return false;
    } finally {
      scheduler.inbox.endSleep();
    }
  }

  private boolean isWanted() {
    return !scheduler.ready.isEmpty() || !scheduler.inbox.isEmpty() || stop.isPending();
  }

  /**
   * From any thread, after the loop announced a sleep. If that sleep is over already, the loop has
   * seen the reason for the alarm, and the worst that follows is one short sleep.
   */
  void alarm() {
    Thread thread = parked;
    if (thread != null) {
      LockSupport.unpark(thread);
    } else {
      channels.wakeUp();
    }
  }
}
