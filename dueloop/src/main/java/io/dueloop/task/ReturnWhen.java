package io.dueloop.task;

/** What {@link Async#waitUntil} waits for. */
public enum ReturnWhen {
  /** Any part is done, in whatever way. */
  FIRST_COMPLETED,

  /** Any part has failed, or all are done. A cancellation is no failure. */
  FIRST_EXCEPTION,

  /** All parts are done. */
  ALL_COMPLETED
}
