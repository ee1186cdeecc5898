package io.dueloop.internal.timer;

import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.StackRoom;
import java.time.Duration;
import java.time.Instant;
import java.util.TreeSet;
import java.util.function.Supplier;

/**
 * The timers that wait for an instant on a wall clock, earliest first, and equal instants in the
 * order they were added. Only the loop's owner may use it.
 *
 * <p>That clock can step, so the loop has to keep looking at it, but one look serves all the
 * timers. Each waits in the {@link TimerQueue} with a deadline that never comes, and gets a real
 * one from the look that finds its instant to have passed.
 */
public final class WallClockQueue {
  /** Half of the second within which a step is promised to be noticed. */
  private static final long LOOK_EVERY_NANOS = 500 * Nanos.MILLI;

  /** A timer's place in the queue. */
  public record Entry(Instant when, long order, TimerEntry timer) implements Comparable<Entry> {
    @Override
    public int compareTo(Entry other) {
      int byInstant = when.compareTo(other.when);
      return byInstant != 0 ? byInstant : Long.compare(order, other.order);
    }
  }

  private final TimerQueue timers;
  private final Supplier<Instant> clock;
  private final TreeSet<Entry> waiting = new TreeSet<>();
  private long nextOrder;
  private long nextLook = Nanos.NEVER;

  public WallClockQueue(TimerQueue timers, Supplier<Instant> clock) {
    this.timers = timers;
    this.clock = clock;
  }

  /**
   * The loop time at which a wall clock that shows {@code shown} at {@code now} shows {@code when}.
   */
  public static long deadlineOf(Instant when, Instant shown, long now) {
    return Nanos.plus(now, Nanos.of(Duration.between(shown, when)));
  }

  /** Sets a timer that is new. */
  public Entry add(TimerEntry timer, Instant when, long now) {
    StackRoom.ensure();
    long look = lookFor(when, clock.get(), now);
    Entry entry = new Entry(when, nextOrder++, timer);
    timers.add(timer, Nanos.NEVER);
    waiting.add(entry);
    nextLook = Math.min(nextLook, look);
    return entry;
  }

  /** Forgets a timer that has been cancelled. */
  public void remove(Entry entry) {
    waiting.remove(entry);
    if (waiting.isEmpty()) {
      nextLook = Nanos.NEVER;
    }
  }

  /** The loop time at which {@link #look} is due; never, if no timer waits. */
  public long nextLook() {
    return nextLook;
  }

  /** Makes the timers due whose instants have passed. */
  public void look(long now) {
    Instant shown = clock.get();
    while (!waiting.isEmpty() && !waiting.first().when.isAfter(shown)) {
      Entry due = waiting.first();
      if (due.timer.isPending()) {
        // After a step forward, a timer is late by the time since the look was due, not by the
        // step.
        timers.reschedule(due.timer, Math.max(nextLook, deadlineOf(due.when, shown, now)));
      }
      waiting.pollFirst();
    }
    nextLook = waiting.isEmpty() ? Nanos.NEVER : lookFor(waiting.first().when, shown, now);
  }

  private static long lookFor(Instant when, Instant shown, long now) {
    return Math.min(deadlineOf(when, shown, now), Nanos.plus(now, LOOK_EVERY_NANOS));
  }

  public void clear() {
    waiting.clear();
    nextLook = Nanos.NEVER;
  }
}
