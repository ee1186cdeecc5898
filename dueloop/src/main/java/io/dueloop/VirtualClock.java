package io.dueloop;

import io.dueloop.internal.loop.VirtualTime;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.Require;
import java.time.Duration;
import java.time.Instant;

/**
 * A clock for tests and simulations. It starts at 0, and jumps to the next deadline whenever its
 * loop would wait, so that an hour of timers takes no time. It never jumps in {@link
 * EventLoop#runOnce}, nor while a task waits for {@code Async.toThread}.
 *
 * <p>Any thread may call it. Give each loop a clock of its own, or one loop's jumps make the
 * other's timers late.
 */
public final class VirtualClock implements LoopClock {
  private final Instant start;
  final VirtualTime time = new VirtualTime();

  /** A clock whose wall-clock time starts at {@link Instant#EPOCH}. */
  public VirtualClock() {
    this(Instant.EPOCH);
  }

  /** A clock whose wall-clock time starts at {@code start}. */
  public VirtualClock(Instant start) {
    this.start = Require.given(start, "start");
  }

  /**
   * Moves the clock forward and runs nothing. Inside a callback, this stands for work that blocks
   * the loop for that long.
   *
   * @throws IllegalArgumentException if {@code by} is negative
   */
  public void advance(Duration by) {
    time.advance(Nanos.notNegative(by, "by"));
  }

  /**
   * While the loop watches a socket or awaits a foreign future, gives those this much real time to
   * answer before each jump. The default is zero, with which a time-out beats any real peer.
   *
   * @return this clock
   */
  public VirtualClock waitBeforeJump(Duration realTime) {
    time.realWaitNanos = Nanos.notNegative(realTime, "realTime");
    return this;
  }

  /**
   * Guards against timers that repeat for ever. After this many jumps in all, a run that needs
   * another throws an {@link IllegalStateException} that names the next timer. By default there is
   * no limit.
   *
   * @return this clock
   */
  public VirtualClock maxJumps(long limit) {
    if (limit < 0) {
      throw new IllegalArgumentException("limit is " + limit + ". Pass zero or more.");
    }
    time.jumpLimit = limit;
    return this;
  }

  @Override
  public long nanos() {
    return time.nanos();
  }

  @Override
  public Instant instant() {
    return start.plusNanos(time.nanos());
  }
}
