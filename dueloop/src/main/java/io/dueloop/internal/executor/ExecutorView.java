package io.dueloop.internal.executor;

import static java.time.Duration.ofNanos;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dueloop.internal.job.Origin;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.Require;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A loop as a {@link ScheduledExecutorService}, with the default policies of {@link
 * ScheduledThreadPoolExecutor}. Its monitor guards which futures are unfinished, and is never held
 * while users' code runs.
 */
public final class ExecutorView extends AbstractExecutorService
    implements ScheduledExecutorService {
  final ExecutorTarget loop;
  final BiConsumer<Origin, Throwable> uncaught;
  private final Set<ViewFuture<?>> unfinished = new LinkedHashSet<>();
  private final CountDownLatch terminated = new CountDownLatch(1);
  private final AtomicLong made = new AtomicLong();
  private boolean shutDown;

  /** The future whose code is running. It is unfinished till that returns, even if cancelled. */
  private @Nullable ViewFuture<?> running;

  ExecutorView(ExecutorTarget loop, BiConsumer<Origin, Throwable> uncaught) {
    this.loop = loop;
    this.uncaught = uncaught;
  }

  @Override
  public void execute(Runnable command) {
    ViewFuture<?> future = futureOf(command, true, null);
    future.reportFailure();
    accept(future, 0);
  }

  @Override
  public Future<?> submit(Runnable task) {
    return schedule(task, 0, NANOSECONDS);
  }

  @Override
  public <T extends @Nullable Object> Future<T> submit(Runnable task, T result) {
    return accept(futureOf(task, result, null), 0);
  }

  @Override
  public <T extends @Nullable Object> Future<T> submit(Callable<T> task) {
    return schedule(task, 0, NANOSECONDS);
  }

  @Override
  public ScheduledFuture<?> schedule(Runnable command, long delay, TimeUnit unit) {
    return schedule(
        Executors.callable(Require.given(command, "task")), command, nanos(delay, unit));
  }

  @Override
  public <T extends @Nullable Object> ScheduledFuture<T> schedule(
      Callable<T> task, long delay, TimeUnit unit) {
    return schedule(Require.given(task, "task"), task, nanos(delay, unit));
  }

  private <T extends @Nullable Object> ViewFuture<T> schedule(
      Callable<T> task, Object code, long delayNanos) {
    return accept(new ViewFuture<>(this, made.incrementAndGet(), task, code, null), delayNanos);
  }

  @Override
  public ScheduledFuture<?> scheduleAtFixedRate(
      Runnable command, long first, long period, TimeUnit unit) {
    long nanos = Nanos.positive(ofNanos(nanos(period, unit)), "period");
    return accept(futureOf(command, true, due -> Nanos.plus(due, nanos)), nanos(first, unit));
  }

  @Override
  public ScheduledFuture<?> scheduleWithFixedDelay(
      Runnable command, long first, long delay, TimeUnit unit) {
    long nanos = Nanos.positive(ofNanos(nanos(delay, unit)), "delay");
    return accept(
        futureOf(command, true, due -> Nanos.plus(loop.now(), nanos)), nanos(first, unit));
  }

  private static long nanos(long amount, TimeUnit unit) {
    return Require.given(unit, "unit").toNanos(amount);
  }

  /**
   * The JDK's own futures would interrupt the loop's thread when {@code invokeAll} cancels them.
   */
  @Override
  protected <T extends @Nullable Object> ViewFuture<T> newTaskFor(Callable<T> task) {
    return new ViewFuture<>(this, made.incrementAndGet(), Require.given(task, "task"), task, null);
  }

  @Override
  protected <T extends @Nullable Object> ViewFuture<T> newTaskFor(Runnable task, T result) {
    return futureOf(task, result, null);
  }

  private <T extends @Nullable Object> ViewFuture<T> futureOf(
      Runnable task, T result, @Nullable LongUnaryOperator nextDeadline) {
    Callable<T> callable = Executors.callable(Require.given(task, "task"), result);
    return new ViewFuture<>(this, made.incrementAndGet(), callable, task, nextDeadline);
  }

  private synchronized <T extends @Nullable Object> ViewFuture<T> accept(
      ViewFuture<T> future, long delayNanos) {
    if (isShutdown()) {
      throw new RejectedExecutionException(
          "This executor on "
              + loop
              + " is shut down, or its loop is closed. Take a new one from an open loop.");
    }
    future.submit(delayNanos);
    unfinished.add(future);
    return future;
  }

  /** Returns false if the future is no longer this view's to run. */
  synchronized boolean beginRun(ViewFuture<?> future) {
    running = unfinished.contains(future) ? future : null;
    return running != null;
  }

  /** Returns whether the future is to run again. */
  synchronized boolean endRun(ViewFuture<?> future) {
    running = null;
    if (future.isDone()) {
      finished(future);
    }
    return unfinished.contains(future);
  }

  synchronized boolean holds(ViewFuture<?> future) {
    return unfinished.contains(future);
  }

  synchronized void finished(ViewFuture<?> future) {
    if (future != running) {
      unfinished.remove(future);
      terminateIfOver();
    }
  }

  private void terminateIfOver() {
    if (isTerminated()) {
      terminated.countDown();
    }
  }

  @Override
  public synchronized void shutdown() {
    shutDown = true;
    unfinished.stream()
        .filter(ViewFuture::isPeriodic)
        .toList()
        .forEach(future -> future.cancel(false));
    terminateIfOver();
  }

  @Override
  public synchronized List<Runnable> shutdownNow() {
    List<ViewFuture<?>> waiting =
        unfinished.stream().filter(future -> future != running).sorted().toList();
    waiting.forEach(unfinished::remove);
    waiting.forEach(ViewFuture::disarm);
    shutdown();
    return new ArrayList<>(waiting);
  }

  synchronized void loopClosed() {
    List.copyOf(unfinished).forEach(future -> future.cancel(false));
    terminateIfOver();
  }

  @Override
  public synchronized boolean isShutdown() {
    return shutDown || loop.isClosing();
  }

  @Override
  public synchronized boolean isTerminated() {
    return isShutdown() && unfinished.isEmpty();
  }

  @Override
  public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
    if (isTerminated()) {
      return true;
    }
    if (timeout > 0) {
      refuseOnTheLoop("awaitTermination");
    }
    return terminated.await(timeout, unit) || isTerminated();
  }

  @Override
  public <T extends @Nullable Object> T invokeAny(Collection<? extends Callable<T>> tasks)
      throws InterruptedException, ExecutionException {
    refuseOnTheLoop("invokeAny");
    return super.invokeAny(tasks);
  }

  @Override
  public <T extends @Nullable Object> T invokeAny(
      Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    refuseOnTheLoop("invokeAny");
    return super.invokeAny(tasks, timeout, unit);
  }

  void refuseOnTheLoop(String what) {
    if (loop.inLoop()) {
      throw new IllegalStateException(
          what
              + " would block "
              + loop
              + ", which has to do the work. Wait on another thread, as with Async.toThread.");
    }
  }

  @Override
  public String toString() {
    return "an executor on " + loop;
  }
}
