package io.dueloop;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.CurrentLoop;
import io.dueloop.internal.LoopAccess;
import io.dueloop.internal.Nanos;
import io.dueloop.internal.TaskLifecycle;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Starts and ends runs, and sees to it that one thread at a time runs or closes a loop. Its monitor
 * guards those decisions only, and is never held while a callback runs.
 */
final class Lifecycle {

  /** What a closing loop may take beyond its grace before the caller of close gives up on it. */
  private static final long CLOSE_MARGIN_NANOS = Nanos.SECOND;

  private final Engine engine;

  private final CompletableFuture<Boolean> closedInTime = new CompletableFuture<>();
  private volatile boolean running;
  private volatile boolean stopRequested;
  private long graceNanos;

  /** The thread of the present run, which a task may stand in for. */
  private @Nullable Thread runner;

  private RunMode mode = RunMode.NOT_AT_ALL;
  private boolean shuttingDown;

  Lifecycle(Engine engine) {
    this.engine = engine;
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
    Thread previous = engine.ownership.owner();
    Thread thread = new Thread(() -> runClaimed(() -> {}, RunMode.FOREVER), engine.name);
    thread.setDaemon(false);
    claim("start", thread);
    try {
      thread.start();
    } catch (OutOfMemoryError noThread) {
      engine.ownership.setOwner(previous);
      runClaimed(() -> {}, RunMode.NOT_AT_ALL);
      throw noThread;
    }
  }

  private synchronized void claim(String method, Thread thread) {
    if (engine.closing) {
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
    engine.ownership.setOwner(thread);
  }

  /** Runs a loop that was claimed for this thread, and closes it if that was asked meanwhile. */
  private void runClaimed(Runnable first, RunMode mode) {
    LoopAccess outer = CurrentLoop.get();
    CurrentLoop.set(engine.access);
    this.mode = mode;
    runner = Thread.currentThread();
    engine.ownership.passBaton(runner);
    try {
      engine.busyTime.runBegins();
      first.run();
      while (mode.iterate(engine) && !stopPending()) {}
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
    stopRequested = false;
    if (engine.closing) {
      return false;
    }
    engine.busyTime.runEnds();
    engine.ownership.passBaton(null);
    running = false;
    return true;
  }

  private void shutDown() {
    shuttingDown = true;
    boolean inTime = false;
    try {
      inTime = new Shutdown(engine, graceNanos).run();
    } finally {
      engine.access.withTasks(TaskLifecycle::runEnded);
      engine.busyTime.runEnds();
      runner = null;
      engine.ownership.passBaton(null);
      engine.ownership.setOwner(null);
      running = false;
      closedInTime.complete(inTime);
    }
  }

  void refuseCloseFromWithin() {
    if (engine.ownership.inLoop()) {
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
    if (engine.closing) {
      return false;
    }
    engine.closing = true;
    this.graceNanos = graceNanos;
    if (running) {
      stop();
      return false;
    }
    running = true;
    engine.ownership.setOwner(Thread.currentThread());
    return true;
  }

  void stop() {
    stopRequested = true;
    engine.inbox.wake();
  }

  /** For the holder of the baton. Closing is not cut short by a stop. */
  boolean stopPending() {
    return (stopRequested && !shuttingDown) || requireNonNull(runner).isInterrupted();
  }

  /** Whether, with callbacks ready, the run is sure to make another iteration. */
  boolean willIterateAgain() {
    return !shuttingDown && !stopPending() && mode.goesOnWhileBusy(engine);
  }

  boolean isShuttingDown() {
    return shuttingDown;
  }

  boolean isRunning() {
    return running;
  }
}
