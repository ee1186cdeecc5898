package io.dueloop.sync;

/** Thrown by an {@link AsyncQueue} that has been shut down, when it cannot do what is asked. */
public final class QueueShutdownException extends RuntimeException {
  private static final long serialVersionUID = 1;

  QueueShutdownException(String message) {
    super(message);
  }
}
