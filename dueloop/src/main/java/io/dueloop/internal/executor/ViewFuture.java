package io.dueloop.internal.executor;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dueloop.internal.job.CallSite;
import io.dueloop.internal.job.Job;
import io.dueloop.internal.job.Origin;
import io.dueloop.internal.timer.TimerEntry;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.Sneaky;
import java.util.concurrent.Callable;
import java.util.concurrent.Delayed;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One piece of work of an {@link ExecutorView}. Any thread may use it as a future; its timer is
 * touched only on the loop.
 */
final class ViewFuture<T extends @Nullable Object> extends FutureTask<T>
    implements RunnableScheduledFuture<T> {
  private final ExecutorView view;
  private final ExecutorTarget loop;
  private final long serial;
  private final Entry entry;

  /** Gives the next deadline from the last one; null for work that runs once. */
  private final @Nullable LongUnaryOperator nextDeadline;

  private volatile long when;
  private boolean reportsFailure;
  private @Nullable TimerEntry timer;

  /** {@code code} is what the user gave, for reports. */
  ViewFuture(
      ExecutorView view,
      long serial,
      Callable<T> callable,
      Object code,
      @Nullable LongUnaryOperator nextDeadline) {
    super(view.loop.propagation().aroundCall(callable));
    this.view = view;
    this.loop = view.loop;
    this.serial = serial;
    this.entry = new Entry(code.getClass());
    this.nextDeadline = nextDeadline;
  }

  /** For work whose future nobody gets, so that only the exception handler can hear of it. */
  void reportFailure() {
    reportsFailure = true;
  }

  void submit(long delayNanos) {
    when = Nanos.plus(loop.now(), Math.max(0, delayNanos));
    if (delayNanos > 0 && loop.inLoop()) {
      setTimer();
    } else {
      loop.submit("schedule", delayNanos > 0 ? this::setTimerIfWanted : entry);
    }
  }

  private void setTimerIfWanted() {
    if (view.holds(this)) {
      setTimer();
    }
  }

  private void setTimer() {
    timer = timer != null ? timer : new TimerEntry(entry);
    loop.setTimer(timer, when);
  }

  /** From any thread. */
  void disarm() {
    if (loop.inLoop()) {
      cancelTimer();
    } else {
      loop.enqueueThreadsafe(this::cancelTimer);
    }
  }

  private void cancelTimer() {
    if (timer != null) {
      loop.cancelTimer(timer);
    }
  }

  @Override
  protected void setException(Throwable error) {
    super.setException(error);
    if (reportsFailure && loop.inLoop()) {
      view.uncaught.accept(Origin.of(entry), error);
    } else if (reportsFailure) {
      throw Sneaky.<RuntimeException>rethrow(error); // To whoever got it from shutdownNow.
    }
  }

  @Override
  protected void done() {
    view.finished(this);
  }

  /** It never interrupts, since that would stop the loop. */
  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    boolean cancelled = super.cancel(false);
    if (cancelled) {
      disarm();
    }
    return cancelled;
  }

  @Override
  public T get() throws InterruptedException, ExecutionException {
    if (!isDone()) {
      view.refuseOnTheLoop("Waiting for this future");
    }
    return super.get();
  }

  @Override
  public T get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    if (!isDone() && timeout > 0) {
      view.refuseOnTheLoop("Waiting for this future");
    }
    return super.get(timeout, unit);
  }

  @Override
  public boolean isPeriodic() {
    return nextDeadline != null;
  }

  @Override
  public long getDelay(TimeUnit unit) {
    return unit.convert(when - loop.now(), NANOSECONDS);
  }

  @Override
  public int compareTo(Delayed other) {
    if (other instanceof ViewFuture<?> sibling && sibling.loop == loop) {
      return when != sibling.when
          ? Long.compare(when, sibling.when)
          : Long.compare(serial, sibling.serial);
    }
    return Long.compare(getDelay(NANOSECONDS), other.getDelay(NANOSECONDS));
  }

  /**
   * What the loop runs. It is not the future itself, because {@code shutdownNow} hands that to a
   * caller who may run it.
   */
  private final class Entry implements Job {
    private final Class<?> code;
    private final @Nullable CallSite site = loop.isDebug() ? new CallSite() : null;

    Entry(Class<?> code) {
      this.code = code;
    }

    @Override
    public void run() {
      if (!view.beginRun(ViewFuture.this)) {
        return;
      }
      // Work that is written for a pool may leave the flag set, and the JDK's pools clear it. An
      // interrupt from before the work, or of a borrowed thread, is not the work's to swallow.
      boolean clearsInterrupt = loop.ownsItsThread() && !Thread.currentThread().isInterrupted();
      try {
        if (nextDeadline == null) {
          ViewFuture.this.run();
        } else if (runAndReset()) {
          when = nextDeadline.applyAsLong(when);
        }
      } finally {
        if (clearsInterrupt) {
          Thread.interrupted();
        }
        if (view.endRun(ViewFuture.this)) {
          setTimer();
        }
      }
    }

    @Override
    public boolean isHandOff() {
      return true;
    }

    @Override
    public String label() {
      return Origin.nameOf(code);
    }

    @Override
    public @Nullable CallSite site() {
      return site;
    }
  }
}
