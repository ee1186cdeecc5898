package io.dueloop.netty;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dueloop.TimerHandle;
import io.netty.util.concurrent.DefaultPromise;
import io.netty.util.concurrent.ScheduledFuture;
import java.util.concurrent.Callable;
import java.util.concurrent.Delayed;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** One of Netty's scheduled futures, on a timer of the loop. */
final class NettyScheduledFuture<V> extends DefaultPromise<V>
    implements ScheduledFuture<V>, Runnable {
  private final NettyEventLoop adapter;
  private final Callable<V> work;

  /** From the deadline that was last due; null for work that runs once. */
  private final @Nullable LongUnaryOperator nextDeadline;

  /** Orders equal deadlines. */
  private final long number;

  private volatile long when;

  /** Only code on the loop touches it. */
  private @Nullable TimerHandle timer;

  NettyScheduledFuture(
      NettyEventLoop adapter, Callable<V> work, @Nullable LongUnaryOperator nextDeadline) {
    super(adapter);
    this.adapter = adapter;
    number = adapter.scheduled.incrementAndGet();
    this.work = requireNonNull(work);
    this.nextDeadline = nextDeadline;
  }

  void start(long delayNanos) {
    when = after(adapter.loop.time(), Math.max(0, delayNanos));
    adapter.onLoop(
        () -> {
          if (adapter.isTerminated()) {
            cancel(false);
          } else if (!isDone()) {
            timer = adapter.loop.callAt(when, this);
            adapter.timers.add(this);
          }
        });
  }

  static long after(long time, long nanos) {
    return time + Math.min(nanos, Long.MAX_VALUE - time);
  }

  @Override
  public void run() {
    try {
      if (nextDeadline == null && setUncancellable()) {
        setSuccess(work.call());
      } else if (nextDeadline != null && !isDone()) {
        work.call();
        when = nextDeadline.applyAsLong(when);
        requireNonNull(timer).rescheduleAt(when);
      }
    } catch (Throwable error) {
      tryFailure(error);
    }
    if (isDone()) {
      release();
    }
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    boolean cancelled = super.cancel(false);
    try {
      if (cancelled) {
        adapter.onLoop(this::release);
      }
    } catch (RejectedExecutionException closing) {
      // The loop drops its timers anyway.
    }
    return cancelled;
  }

  private void release() {
    adapter.timers.remove(this);
    if (timer != null) {
      timer.cancel();
    }
  }

  @Override
  public long getDelay(TimeUnit unit) {
    return unit.convert(Math.max(0, when - adapter.loop.time()), NANOSECONDS);
  }

  @Override
  public int compareTo(Delayed other) {
    if (other instanceof NettyScheduledFuture<?> sibling && sibling.adapter == adapter) {
      int byTime = Long.compare(when, sibling.when);
      return byTime != 0 ? byTime : Long.compare(number, sibling.number);
    }
    return Long.compare(getDelay(NANOSECONDS), other.getDelay(NANOSECONDS));
  }
}
