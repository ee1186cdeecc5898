package io.dueloop.task;

/**
 * A block that may cancel its own task, as a time-out or a task group does. On leaving, it must
 * tell that cancellation from anybody else's, which it does by the task's count of requests.
 */
final class CancelScope {
  final TaskState<?> task = TaskState.current();
  private final CancelRequests requests = task.requests();

  /** A request that is undelivered on entry is somebody else's, and must not be taken for ours. */
  private final int requestsOnEntry = requests.count - (requests.undelivered ? 1 : 0);

  private boolean cancelled;

  /** Cancels the task. Call it at most once. */
  void cancel() {
    cancelled = true;
    Cancellation.request(task, requests);
  }

  boolean hasCancelled() {
    return cancelled;
  }

  /**
   * Withdraws this scope's request, if it made one. Call it once.
   *
   * @return whether this scope alone has cancelled the task, so that the cancellation ends here
   */
  boolean leave() {
    return cancelled && requests.withdraw() <= requestsOnEntry;
  }

  /** For a block that throws something else in place of a cancellation: makes that strike again. */
  void redeliverOthers() {
    requests.undelivered |= requests.count > 0;
  }
}
