package io.dueloop.internal.stream;

import io.dueloop.internal.LoopAccess;
import java.io.IOException;

/**
 * What feeds a {@link StreamInput}, in calls that come straight from the loop, or from {@link
 * #readNow}.
 */
public interface Source {
  LoopAccess access();

  void pauseReading();

  /** Input comes in a later callback, never within this call. */
  void resumeReading();

  /** The reading task is about to suspend. */
  default void beforeWait() {}

  /** Delivers what input there is, within this call. It follows {@link StreamInput#wakeToRead}. */
  default void readNow() {}

  /** Whether it has failed or was closed, so that no more input will come. */
  boolean hasStoppedReading();

  /** Why it has stopped. */
  IOException failureOrClosed();

  /** The most bytes that may come before a delimiter. */
  int lineLimit();

  /** What to throw for more than that. */
  IOException lineTooLong();
}
