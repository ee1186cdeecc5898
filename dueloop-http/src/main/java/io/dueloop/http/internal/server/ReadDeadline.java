package io.dueloop.http.internal.server;

import io.dueloop.EventLoop;
import io.dueloop.TimerHandle;
import io.dueloop.http.internal.wire.Wire;
import io.dueloop.internal.util.Nanos;
import io.dueloop.task.CancelledError;
import io.dueloop.task.Task;
import java.io.IOException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The time limit on a connection's waits for a request. A busy connection moves its deadline all
 * the time, so there is one timer, which is left where it is and looks again when it is due.
 */
final class ReadDeadline {
  private final EventLoop loop = EventLoop.current();
  private final Wire wire;
  private @Nullable TimerHandle timer;
  private long deadline;

  /** The task that waits, if any does. */
  private @Nullable Task<?> reader;

  private boolean fired;

  /** A deadline that has passed while input was waiting, and so has allowed one more read. */
  private long spared = -1;

  ReadDeadline(Wire wire) {
    this.wire = wire;
  }

  /** As {@link Wire#fill}. Input that has arrived by the deadline still counts. */
  boolean fill(Task<?> caller, long until) throws IOException, TimeoutException {
    if (until == spared) {
      throw new TimeoutException();
    }
    watch(caller, until);
    try {
      return wire.fill();
    } catch (CancelledError cancelled) {
      if (fired && caller.uncancel() == 0) {
        throw new TimeoutException();
      }
      throw cancelled;
    } finally {
      unwatch();
    }
  }

  /** Cancels a task that waits for input, unless some has come by the deadline. */
  void watch(Task<?> waiting, long until) {
    reader = waiting;
    moveTo(until);
  }

  void unwatch() {
    reader = null;
    fired = false;
  }

  /** Changes the deadline of the present wait. */
  void moveTo(long until) {
    deadline = until;
    if (timer != null && timer.when() > until) {
      timer.rescheduleAt(until);
    } else if (timer == null && until != Nanos.NEVER) {
      timer = loop.callAt(until, this::check);
    }
  }

  private void check() {
    timer = null;
    if (reader == null) {
      return;
    }
    if (deadline > loop.time()) {
      moveTo(deadline);
    } else if (wire.control.probeInput()) {
      spared = deadline;
    } else if (!fired) {
      fired = true;
      reader.cancel();
    }
  }

  void close() {
    if (timer != null) {
      timer.cancel();
    }
  }
}
