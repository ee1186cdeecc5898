package io.dueloop.sim.internal.net;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dueloop.internal.util.Jdk;
import io.dueloop.internal.util.Nanos;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ClosedByInterruptException;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** One blocking call of a simulated thread, on a channel or a selector. */
final class Wait {
  private final Thread thread = Thread.currentThread();
  private final Callers callers;
  private final long deadline;
  private BooleanSupplier isOver = () -> true;
  private boolean woken;

  /** Zero means no timeout. */
  Wait(Callers callers, long timeoutMillis) {
    if (!Jdk.isVirtual(thread)) {
      throw new IllegalStateException(
          "Only a host's code can wait for a simulated socket, and the set-up and the claims cannot."
              + " Make the call in a client.");
    }
    this.callers = callers;
    deadline =
        timeoutMillis == 0
            ? Nanos.NEVER
            : Nanos.plus(callers.nanoTime(), MILLISECONDS.toNanos(timeoutMillis));
  }

  /** What it waits for may have happened. */
  void look() {
    if (!woken && isOver.getAsBoolean()) {
      woken = true;
      LockSupport.unpark(thread);
    }
  }

  /** Waits for a channel that is not ready, and throws what a channel throws if it never is. */
  void untilReady(Selectable channel, int op, String call) throws IOException {
    boolean interruptible = !channel.isPlain() || callers.looksVirtual();
    BooleanSupplier ready = () -> !channel.isOpen() || (channel.readyOps() & op) != 0;
    boolean inTime = until(ready, channel.watchers().waits, channel, interruptible);
    if (interruptible) {
      closeIfInterrupted(channel);
    }
    if (!channel.isOpen()) {
      throw new AsynchronousCloseException();
    }
    if (!inTime) {
      throw new SocketTimeoutException(call + " timed out");
    }
  }

  static void closeIfInterrupted(Selectable channel) throws IOException {
    if (Thread.currentThread().isInterrupted()) {
      channel.close();
      throw new ClosedByInterruptException();
    }
  }

  /**
   * Parks, as one of {@code waits}, until a {@link #look} finds that the condition holds. Returns
   * false after the timeout, or an interrupt that counts. The thread keeps its interrupt status.
   */
  boolean until(
      BooleanSupplier condition, List<Wait> waits, Object blocker, boolean interruptible) {
    isOver = condition;
    boolean interrupted = false;
    boolean tookPermit = false;
    waits.add(this);
    try {
      do {
        interrupted |= !interruptible && Thread.interrupted();
        if (mustEnd()) {
          return false;
        }
        woken = false;
        if (deadline == Nanos.NEVER) {
          LockSupport.park(blocker);
        } else {
          LockSupport.parkNanos(blocker, deadline - callers.nanoTime());
        }
        tookPermit |= !woken && !mustEnd();
      } while (!condition.getAsBoolean());
      return true;
    } finally {
      waits.remove(this);
      if (interrupted) {
        thread.interrupt();
      } else if (tookPermit) {
        LockSupport.unpark(thread); // It was meant for a park of the program's own.
      }
    }
  }

  private boolean mustEnd() {
    return thread.isInterrupted() || (deadline != Nanos.NEVER && callers.nanoTime() >= deadline);
  }
}
