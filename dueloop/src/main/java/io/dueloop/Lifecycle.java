package io.dueloop;

import io.dueloop.internal.LoopAccess;
import io.dueloop.internal.TaskLifecycle;
import io.dueloop.internal.thread.CurrentLoop;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.watchdog.BusyTime;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Starts and ends runs, and sees to it that one thread at a time runs or closes a loop. Its monitor
 * guards those decisions only, and is never held while a callback runs.
 *
 * <p>A loop is <em>claimed</em> for a thread, runs, and is <em>released</em>, any number of times.
 * If {@code close} is called during a run, that run's thread keeps the loop and performs the {@link
 * Shutdown}. Otherwise the caller of {@code close} claims the loop for it.
 */
final class Lifecycle {

  /** What a closing loop may take beyond its grace before the caller of close gives up on it. */
  private static final long CLOSE_MARGIN_NANOS = Nanos.SECOND;

  private final Engine engine;
  private final Scheduler scheduler;
  private final StopRequest stop;
  private final BusyTime busyTime;

  private final CompletableFuture<Boolean> closedInTime = new CompletableFuture<>();
  private volatile boolean running;

  private long graceNanos;

  private RunMode mode = RunMode.NOT_AT_ALL;

  Lifecycle(Engine engine) {
    this.engine = engine;
    this.scheduler = engine.scheduler;
    this.stop = engine.stop;
    this.busyTime = engine.sampler.busyTime();
  }

  void run(String method, RunMode mode) {
    run(method, () -> {}, mode);
  }

  /** {@code first} runs on the loop, before its first iteration. */
  void run(String method, Runnable first, RunMode mode) {
    LoopAccess outer = CurrentLoop.get();
    if (outer != null && outer != engine.access) {
      throw new IllegalStateException(
          method
              + " was called from code on "
              + outer.loop()
              + ", which it would block. In a task, call the code directly or use Async.spawn."
              + " Another loop needs a thread of its own: use start().");
    }
    claim(method, Thread.currentThread());
    runClaimed(first, mode);
  }

  void start() {
    Thread previous = scheduler.ownership.owner();
    Thread thread = new Thread(() -> runClaimed(() -> {}, RunMode.FOREVER), engine.name);
    thread.setDaemon(false);
    claim("start", thread);
    try {
      thread.start();
    } catch (OutOfMemoryError noThread) {
      scheduler.ownership.setOwner(previous);
      runClaimed(() -> {}, RunMode.NOT_AT_ALL);
      throw noThread;
    }
  }

  private synchronized void claim(String method, Thread thread) {
    if (scheduler.closing) {
      throw new IllegalStateException(
          method + " was called on " + engine + ", which is closed. Create a new loop.");
    }
    if (running) {
      throw new IllegalStateException(
          method
              + " was called on "
              + engine
              + ", which is already running. Give it work with execute(...), or stop() it first. In a task, wait with Async.sleep.");
    }
    running = true;
    scheduler.ownership.setOwner(thread);
  }

  /** Runs a loop that was claimed for this thread, and closes it if that was asked meanwhile. */
  private void runClaimed(Runnable first, RunMode mode) {
    LoopAccess outer = CurrentLoop.get();
    CurrentLoop.set(engine.access);
    this.mode = mode;
    stop.setRunner(Thread.currentThread());
    scheduler.ownership.passBaton(Thread.currentThread());
    try {
      busyTime.runBegins();
      first.run();
      while (mode.iterate(engine) && !stop.isPending()) {}
    } finally {
      try {
        engine.access.withTasks(TaskLifecycle::runEnded);
        if (!release()) {
          shutDown();
        }
      } finally {
        CurrentLoop.set(outer);
      }
    }
  }

  /** Returns false, and keeps the loop, if it has to be closed. */
  private synchronized boolean release() {
    stop.clear();
    if (scheduler.closing) {
      return false;
    }
    busyTime.runEnds();
    scheduler.ownership.passBaton(null);
    running = false;
    return true;
  }

  private void shutDown() {
    stop.beginShutdown();
    boolean inTime = false;
    try {
      inTime = new Shutdown(engine, graceNanos).run();
    } finally {
      engine.access.withTasks(TaskLifecycle::runEnded);
      busyTime.runEnds();
      stop.setRunner(null);
      scheduler.ownership.passBaton(null);
      scheduler.ownership.setOwner(null);
      running = false;
      closedInTime.complete(inTime);
    }
  }

  void refuseCloseFromWithin() {
    if (scheduler.ownership.inLoop()) {
      throw new IllegalStateException(
          "close was called from code on "
              + engine
              + " itself. Call stop() here, and close() once the run has returned.");
    }
  }

  /** The future tells whether all ended in time. A loop that is not running is closed on return. */
  CompletableFuture<Boolean> close(long graceNanos) {
    refuseCloseFromWithin();
    if (beginClose(graceNanos)) {
      runClaimed(() -> {}, RunMode.NOT_AT_ALL);
    }
    if (closedInTime.isDone()) {
      return closedInTime;
    }
    long patience = Nanos.plus(graceNanos, CLOSE_MARGIN_NANOS);
    return closedInTime.copy().completeOnTimeout(false, patience, TimeUnit.NANOSECONDS);
  }

  /** Returns true if the caller has to close the loop, and false if another thread does. */
  private synchronized boolean beginClose(long graceNanos) {
    if (scheduler.closing) {
      return false;
    }
    scheduler.closing = true;
    this.graceNanos = graceNanos;
    if (running) {
      stop.request();
      return false;
    }
    running = true;
    scheduler.ownership.setOwner(Thread.currentThread());
    return true;
  }

  /** Whether, with callbacks ready, the run is sure to make another iteration. */
  boolean willIterateAgain() {
    return !stop.isShuttingDown() && !stop.isPending() && mode.goesOnWhileBusy(engine);
  }

  boolean isRunning() {
    return running;
  }
}
