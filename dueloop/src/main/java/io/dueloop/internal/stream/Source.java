package io.dueloop.internal.stream;

/** What feeds a {@link StreamInput}, in calls that come straight from the loop. */
public interface Source extends Endpoint, ReadLimits {

  void pauseReading();

  /** Input comes in a later callback, never within this call. */
  void resumeReading();

  /** Whether it has failed or was closed, so that no more input will come. */
  boolean hasStoppedReading();
}
