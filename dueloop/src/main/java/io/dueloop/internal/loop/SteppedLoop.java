package io.dueloop.internal.loop;

import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A loop that a simulation runs one iteration at a time, on the thread that built it. It counts as
 * running from then until {@link #close}, and the watchdog does not see it.
 */
public interface SteppedLoop {
  /** What {@link #nextWake} gives if callbacks are ready. */
  long AT_ONCE = Long.MIN_VALUE;

  /** Builds the loop of an {@code EventLoop.Builder} in a world. */
  static SteppedLoop build(Object builder, World world) {
    return LoopAccess.buildStepped(builder, world);
  }

  /** The {@code EventLoop}. */
  Executor loop();

  /** The loop time at which it next has work, channels apart; {@link Long#MAX_VALUE} for never. */
  long nextWake();

  /** Runs one iteration, which never waits. */
  void step();

  /** From any thread: the thread that has the baton, as recently seen. */
  @Nullable Thread holder();

  /** Reports the failures from before this loop time that nobody has looked at. */
  void reportUnseenFailures(long before);

  /** Closes the loop with no grace period. */
  void close();
}
