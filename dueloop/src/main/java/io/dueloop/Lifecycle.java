package io.dueloop;

import io.dueloop.internal.Nanos;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Starts and ends runs, and sees to it that one thread at a time runs or closes a loop. Its monitor
 * guards those decisions only, and is never held while a callback runs.
 */
final class Lifecycle {
  private static final ThreadLocal<@Nullable EventLoop> CURRENT = new ThreadLocal<>();

  /** What a closing loop may take beyond its grace before the caller of close gives up on it. */
  private static final long CLOSE_MARGIN_NANOS = Nanos.SECOND;

  private final Engine engine;
  private final EventLoop front;
  private final CompletableFuture<Boolean> closedInTime = new CompletableFuture<>();
  private volatile boolean running;
  private volatile boolean stopRequested;
  private long graceNanos;

  Lifecycle(Engine engine, EventLoop front) {
    this.engine = engine;
    this.front = front;
  }

  static @Nullable EventLoop current() {
    return CURRENT.get();
  }

  void run(String method, RunMode mode) {
    EventLoop outer = CURRENT.get();
    if (outer != null && outer != front) {
      throw new IllegalStateException(
          method
              + " was called from code on "
              + outer
              + ", which it would block. Give the other loop its own thread with start().");
    }
    claim(method, Thread.currentThread());
    occupy(mode);
  }

  void start() {
    Thread previous = engine.ownership.owner();
    Thread thread = new Thread(() -> occupy(RunMode.FOREVER), engine.name);
    thread.setDaemon(false);
    claim("start", thread);
    try {
      thread.start();
    } catch (OutOfMemoryError noThread) {
      engine.ownership.setOwner(previous);
      occupy(RunMode.NOT_AT_ALL);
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
              + ", which is already running. Give it work with execute(...), or stop() it first.");
    }
    running = true;
    engine.ownership.setOwner(thread);
  }

  /** Runs a loop that was claimed for this thread, and closes it if that was asked meanwhile. */
  private void occupy(RunMode mode) {
    EventLoop outer = CURRENT.get();
    CURRENT.set(front);
    engine.ownership.passBaton(Thread.currentThread());
    try {
      while (mode.iterate(engine) && !stopPending()) {}
    } finally {
      try {
        if (!release()) {
          shutDown();
        }
      } finally {
        CURRENT.set(outer);
      }
    }
  }

  /** Returns false, and keeps the loop, if it has to be closed. */
  private synchronized boolean release() {
    stopRequested = false;
    if (engine.closing) {
      return false;
    }
    engine.ownership.passBaton(null);
    running = false;
    return true;
  }

  private void shutDown() {
    boolean inTime = false;
    try {
      inTime = new Shutdown(engine, graceNanos).run();
    } finally {
      engine.ownership.passBaton(null);
      engine.ownership.setOwner(null);
      running = false;
      closedInTime.complete(inTime);
    }
  }

  boolean close(long graceNanos) {
    if (engine.ownership.inLoop()) {
      throw new IllegalStateException(
          "close was called from code on "
              + engine
              + " itself. Call stop() here, and close() once the run has returned.");
    }
    if (beginClose(graceNanos)) {
      occupy(RunMode.NOT_AT_ALL);
    }
    if (closedInTime.isDone()) {
      return closedInTime.join();
    }
    long patience = Nanos.plus(graceNanos, CLOSE_MARGIN_NANOS);
    return closedInTime.copy().completeOnTimeout(false, patience, TimeUnit.NANOSECONDS).join();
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

  /** For the thread that runs the loop. */
  boolean stopPending() {
    return stopRequested || Thread.currentThread().isInterrupted();
  }

  boolean isRunning() {
    return running;
  }
}
