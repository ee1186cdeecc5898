package io.dueloop.internal.job;

import org.jspecify.annotations.Nullable;

/**
 * One of Dueloop's own entries in the ready queue, or a wrapper around a user's callback. Anything
 * else in that queue is a callback given to {@code execute}.
 */
public interface Job extends Runnable {
  /** The callback that this job runs for a user, if any. Reports look through wrappers with it. */
  default @Nullable Runnable inner() {
    return null;
  }

  /** What reports call this job when it wraps nothing. */
  default String label() {
    return "a callback";
  }

  /** Where the user asked for this job; recorded in debug mode only. */
  default @Nullable CallSite site() {
    return null;
  }

  /** Whether it was promised a run, which a closing loop therefore gives it first. */
  default boolean isHandOff() {
    return false;
  }

  /** Whether, as things stand, running it is as running an {@link InternalCallback}. */
  default boolean isInternal() {
    return false;
  }

  /** Takes the place of {@link #run} for a job that is still queued when the loop closes. */
  default void atClose() {
    run();
  }
}
