package io.dueloop.sync;

/**
 * Thrown by an {@link AsyncQueue} or a {@link SharedQueue} that has been shut down, when it cannot
 * do what is asked.
 */
public final class QueueShutdownException extends RuntimeException {
  private static final long serialVersionUID = 1;

  QueueShutdownException(String message) {
    super(message);
  }

  static QueueShutdownException onPut() {
    return new QueueShutdownException("The queue is shut down, and takes no more items.");
  }

  static QueueShutdownException onTake() {
    return new QueueShutdownException("The queue is shut down, and has no items left.");
  }
}
