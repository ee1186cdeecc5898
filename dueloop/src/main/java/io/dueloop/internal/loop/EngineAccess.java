package io.dueloop.internal.loop;
import io.dueloop.EventLoop;

import io.dueloop.internal.job.CallSite;
import io.dueloop.internal.job.Job;
import io.dueloop.internal.job.Propagation;
import io.dueloop.internal.job.TraceSink;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A loop as the packages above it see it. It also keeps what they register for closing: {@link
 * Shutdown} ends the grace period, takes the hooks, and at last marks the loop as finished.
 */
final class EngineAccess extends LoopAccess {
  private final Engine engine;
  private final Scheduler scheduler;
  private final BooleanSupplier willIterateAgain;
  private final EventLoop front;
  private final Set<Runnable> closeHooks = new LinkedHashSet<>();

  private boolean graceOver;
  private boolean finished;
  private boolean releaseAfterRun;

  EngineAccess(Engine engine, EventLoop front) {
    this.engine = engine;
    this.scheduler = engine.scheduler;
    this.willIterateAgain = engine.lifecycle::willIterateAgain;
    this.front = front;
  }

  @Override
  public EventLoop loop() {
    return front;
  }

  @Override
  public void check(String method) {
    scheduler.ownership.check(method);
  }

  @Override
  public void checkMaySchedule(String method) {
    scheduler.checkMaySchedule(method);
  }

  @Override
  public Runnable prepare(Runnable callback) {
    return scheduler.prepare(callback);
  }

  @Override
  public Propagation propagation() {
    return scheduler.propagation;
  }

  @Override
  public Duration shutdownGrace() {
    return engine.shutdownGrace;
  }

  @Override
  public void enqueue(Runnable entry) {
    if (!scheduler.ownership.inLoop()) {
      if (finished) {
        return;
      }
      scheduler.enterBetweenRuns();
    }
    scheduler.ready.add(entry);
  }

  @Override
  public void enqueueThreadsafe(Runnable entry) {
    scheduler.enqueueThreadsafe(entry);
  }

  @Override
  public PendingWork pending() {
    return engine.pending;
  }

  @Override
  public boolean hasVirtualClock() {
    return scheduler.time.virtual() != null || scheduler.world != null;
  }

  @Override
  public @Nullable World world() {
    return scheduler.world;
  }

  @Override
  public boolean isClosing() {
    return scheduler.closing;
  }

  @Override
  public void releaseClosedChannelsAfterRun() {
    releaseAfterRun = true;
  }

  @Override
  public void releaseClosedChannels() {
    if (!finished) {
      engine.channels.releaseClosed();
    }
  }

  @Override
  public void addCloseHook(Runnable hook) {
    closeHooks.add(hook);
  }

  @Override
  public void removeCloseHook(Runnable hook) {
    closeHooks.remove(hook);
  }

  @Override
  public boolean isGraceOver() {
    return graceOver;
  }

  @Override
  public void report(String what, Throwable error, @Nullable CallSite site) {
    engine.failures.report(what, error, CallSite.framesOf(site));
  }

  @Override
  public void runForever(String method, Runnable first) {
    engine.lifecycle.run(method, first, RunMode.FOREVER);
  }

  @Override
  public boolean replaceTraceSink(@Nullable TraceSink expected, @Nullable TraceSink next) {
    return engine.iteration.replaceTraceSink(expected, next);
  }

  @Override
  public void checkSuspend() {
    engine.channels.beforeSuspend();
  }

  @Override
  public void passBaton(@Nullable Thread thread) {
    scheduler.ownership.passBaton(thread);
  }

  @Override
  public void borrowBaton(Thread blocked, Runnable work, Runnable deadlockCheck) {
    scheduler.ownership.borrowFrom(blocked, work, deadlockCheck);
  }

  @Override
  public void awaitTurn(boolean mayHoldLock) {
    scheduler.ownership.awaitTurn(mayHoldLock);
  }

  @Override
  public void awaitTurnBriefly() {
    scheduler.ownership.awaitTurnBriefly();
  }

  @Override
  public boolean disarm(Runnable entry) {
    return engine.iteration.disarm(entry);
  }

  @Override
  public <T extends Job> @Nullable T takeNextIf(Class<T> type) {
    return engine.iteration.takeNextIf(type, willIterateAgain);
  }

  int liveTasks() {
    TaskLifecycle tasks = taskLifecycle();
    return tasks == null ? 0 : tasks.liveTasks();
  }

  void withTasks(Consumer<TaskLifecycle> action) {
    TaskLifecycle tasks = taskLifecycle();
    if (tasks != null) {
      action.accept(tasks);
    }
  }

  /** Takes no heap, as the first use of a lambda would. */
  void runEnded() {
    TaskLifecycle tasks = taskLifecycle();
    if (tasks != null) {
      tasks.runEnded();
    }
    if (releaseAfterRun) {
      releaseAfterRun = false;
      releaseClosedChannels();
    }
  }

  void endGrace() {
    graceOver = true;
  }

  /** Hands over the hooks, each of them once. */
  List<Runnable> takeCloseHooks() {
    List<Runnable> taken = List.copyOf(closeHooks);
    closeHooks.clear();
    return taken;
  }

  void finish() {
    finished = true;
  }
}
