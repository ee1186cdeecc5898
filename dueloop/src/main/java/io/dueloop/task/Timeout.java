package io.dueloop.task;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.TimerHandle;
import io.dueloop.internal.job.InternalCallback;
import io.dueloop.internal.job.Job;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.Require;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A time limit on a block of a task, which can be moved or asked whether it fired. For a fixed
 * limit, {@link Async#timeout} is shorter.
 *
 * <pre>{@code
 * Timeout.run(idle, timeout -> {
 *   while (true) {
 *     handle(queue.take());
 *     timeout.rescheduleAfter(idle);
 *   }
 * });
 * }</pre>
 *
 * <p>Firing cancels the task. The {@link CancelledError} unwinds the block, with its clean-up, and
 * leaves it as a {@link TimeoutException}. A cancellation from elsewhere passes unchanged. A block
 * that never suspends never times out, and a sleep in it that ends exactly at the deadline does.
 * Only the loop's owner may use a time-out.
 */
public final class Timeout {
  /** No limit, wherever a limit or a delay is asked for. */
  public static final Duration NEVER = Duration.ofNanos(Nanos.NEVER);

  /**
   * A block with no result.
   *
   * @param <E> what it throws
   */
  @FunctionalInterface
  public interface Scope<E extends Exception> {
    /** Runs the block under the given time-out. */
    void run(Timeout timeout) throws E;
  }

  /**
   * A block with a result.
   *
   * @param <T> the result
   * @param <E> what it throws
   */
  @FunctionalInterface
  public interface ValueScope<T extends @Nullable Object, E extends Exception> {
    /** Runs the block under the given time-out. */
    T call(Timeout timeout) throws E;
  }

  private final CancelScope cancelScope = new CancelScope();
  private @Nullable Handle trigger;
  private long when;

  private boolean ended;

  private Timeout() {}

  /**
   * Runs a block of the calling task under a limit. Only the block itself suspends.
   *
   * @throws IllegalStateException outside a task
   */
  public static <E extends Exception> void run(Duration limit, Scope<E> scope)
      throws E, TimeoutException {
    Require.given(scope, "scope");
    Timeout.<Boolean, E>call(
        limit,
        timeout -> {
          scope.run(timeout);
          return true;
        });
  }

  /** As {@link #run}, for a block with a result. */
  public static <T extends @Nullable Object, E extends Exception> T call(
      Duration limit, ValueScope<T, E> scope) throws E, TimeoutException {
    Require.given(scope, "scope");
    Timeout timeout = after(limit);
    return timeout.<T, E, TimeoutException>guard(() -> scope.call(timeout), throwing(limit));
  }

  /** What becomes of a block that its time-out alone has cut short. */
  interface Expiry<T extends @Nullable Object, X extends Exception> {
    T handle(CancelledError cancelled) throws X;
  }

  static <T extends @Nullable Object> Expiry<T, TimeoutException> throwing(Duration limit) {
    return cancelled -> {
      throw expired(limit.toString(), cancelled);
    };
  }

  static Timeout after(Duration limit) {
    Timeout timeout = new Timeout();
    timeout.rescheduleAfter(limit);
    return timeout;
  }

  static Timeout at(long when) {
    Timeout timeout = new Timeout();
    timeout.rescheduleAt(when);
    return timeout;
  }

  /** Runs the block of every form of time-out. */
  <T extends @Nullable Object, E extends Exception, X extends Exception> T guard(
      Body<T, E> body, Expiry<T, X> expiry) throws E, X {
    try {
      return body.call();
    } catch (CancelledError cancelled) {
      if (!leave()) {
        throw cancelled;
      }
      return expiry.handle(cancelled);
    } finally {
      leave();
    }
  }

  /** The cause shows where the task was waiting. */
  static TimeoutException expired(String limit, CancelledError cause) {
    TimeoutException expired = new TimeoutException("The time-out, set to " + limit + ", fired");
    expired.initCause(cause);
    return expired;
  }

  /** Returns whether this time-out alone has cancelled the task. Only the first call counts. */
  private boolean leave() {
    if (ended) {
      return false;
    }
    ended = true;
    disarm();
    return cancelScope.leave();
  }

  /**
   * Moves the deadline, on the scale of {@link EventLoop#time}.
   *
   * @return false, having changed nothing, if it has fired or its block has ended
   */
  public boolean rescheduleAt(long when) {
    cancelScope.task.check("rescheduleAt");
    return arm(when, cancelScope.task.tasks().loop.time());
  }

  /** {@link #rescheduleAt} the loop's time plus {@code limit}; {@link #NEVER} lifts the limit. */
  public boolean rescheduleAfter(Duration limit) {
    cancelScope.task.check("rescheduleAfter");
    long now = cancelScope.task.tasks().loop.time();
    return arm(Nanos.plus(now, Nanos.of(Require.given(limit, "limit"))), now);
  }

  private boolean arm(long deadline, long now) {
    if (hasFired() || ended) {
      return false;
    }
    when = deadline;
    if (deadline > now && deadline != Nanos.NEVER && trigger instanceof TimerHandle timer) {
      return timer.rescheduleAt(deadline);
    }
    disarm();
    EventLoop loop = cancelScope.task.tasks().loop;
    if (deadline <= now) {
      trigger = loop.callSoon(new Trigger());
    } else if (deadline != Nanos.NEVER) {
      trigger = loop.callAt(deadline, new Trigger());
    }
    return true;
  }

  private void disarm() {
    if (trigger != null) {
      trigger.cancel();
      trigger = null;
    }
  }

  /** The deadline, on the scale of {@link EventLoop#time}; {@link Long#MAX_VALUE} for none. */
  public long when() {
    return when;
  }

  /** Whether the deadline came before the block ended. */
  public boolean hasFired() {
    return cancelScope.hasCancelled();
  }

  private final class Trigger implements Job, InternalCallback {
    @Override
    public void run() {
      cancelScope.cancel();
    }

    @Override
    public String label() {
      return "a time-out of " + cancelScope.task.describe();
    }
  }
}
