package io.dueloop.internal.loop;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.queue.Inbox;
import org.jspecify.annotations.Nullable;

/**
 * Whether the present run is to end: because {@code stop} was called, or its thread interrupted.
 */
public final class StopRequest {
  private final Inbox inbox;
  private volatile boolean requested;

  /** The thread of the present run. It keeps that role while a task has the baton. */
  private @Nullable Thread runner;

  private boolean shuttingDown;

  StopRequest(Inbox inbox) {
    this.inbox = inbox;
  }

  /** From any thread. */
  public void request() {
    requested = true;
    inbox.wake();
  }

  boolean isRequested() {
    return requested;
  }

  void clear() {
    requested = false;
  }

  void setRunner(@Nullable Thread thread) {
    runner = thread;
  }

  /** The loop has begun the steps of closing, which a call of {@code stop} does not cut short. */
  void beginShutdown() {
    shuttingDown = true;
  }

  boolean isShuttingDown() {
    return shuttingDown;
  }

  /** For the holder of the baton. */
  boolean isPending() {
    return (requested && !shuttingDown) || requireNonNull(runner).isInterrupted();
  }
}
