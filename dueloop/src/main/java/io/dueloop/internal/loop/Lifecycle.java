package io.dueloop.internal.loop;

import io.dueloop.internal.signal.ProcessExit;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.watchdog.BusyTime;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Starts and ends runs, and sees to it that one thread at a time runs or closes a loop. Its monitor
 * guards those decisions only, and is never held while a callback runs.
 *
 * <p>A loop is <em>claimed</em> for a thread, runs, and is <em>released</em>, any number of times.
 * If {@code close} is called during a run, that run's thread keeps the loop and performs the {@link
 * Shutdown}. Otherwise the caller of {@code close} claims the loop for it.
 *
 * <p>On a thread that we started, no caller sees how a run ended. So if it ends by a throw or an
 * interrupt, the exception handler is told. The loop then closes, so that nobody waits for it in
 * vain. The exception is an interrupt outside a group, which is a documented way to stop a loop
 * that is to run again.
 */
public final class Lifecycle {

  /** What a closing loop may take beyond its grace before the caller of close gives up on it. */
  private static final long CLOSE_MARGIN_NANOS = Nanos.SECOND;

  @SuppressWarnings("UnnecessaryLambda") // Linking it may fail, which must not follow a claim.
  private static final Runnable NOTHING = () -> {};

  private final Engine engine;
  private final Scheduler scheduler;
  private final StopRequest stop;
  private final BusyTime busyTime;

  final Shutdown shutdown;

  /** Registered while the loop runs on a thread that we started. */
  private final Runnable closeAtExit = this::closeAndWait;

  private final CountDownLatch closed = new CountDownLatch(1);
  private volatile boolean closedInTime;
  private volatile boolean running;

  private long graceNanos;

  private RunMode mode = RunMode.NOT_AT_ALL;
  private volatile boolean inGroup;

  Lifecycle(Engine engine) {
    this.engine = engine;
    this.scheduler = engine.scheduler;
    this.stop = engine.stop;
    this.busyTime = engine.sampler.busyTime();
    this.shutdown = new Shutdown(engine);
  }

  public void run(String method, RunMode mode) {
    run(method, NOTHING, mode);
  }

  /** {@code first} runs on the loop, before its first iteration. */
  public void run(String method, Runnable first, RunMode mode) {
    if (engine.world != null && !running) {
      throw World.refusal(
          method + ", which would block the host,",
          "Use EventLoop.current(), or start() the other loop.");
    }
    Engine outer = CurrentLoop.get();
    if (outer != null && outer != engine) {
      throw new IllegalStateException(
          method
              + " was called from code on "
              + outer.loop
              + ", which it would block. In a task, call the code directly or use Async.spawn."
              + " Another loop needs a thread of its own: use start().");
    }
    claim(method, Thread.currentThread());
    runClaimed(first, mode, false);
  }

  /** For a {@link SimulatedLoop}: a step of closing. Returns false if only the end is left. */
  boolean stepShutdown() {
    return shutdown.step(graceNanos);
  }

  /** For a {@link SimulatedLoop}: ends its run, which was asked to stop. */
  void endStepping() {
    engine.runEnded();
    stop.clear();
    running = false;
  }

  /** For a {@link SimulatedLoop}: closes it on this thread, with no further grace. */
  void closeNow() {
    if (!hasClosed()) {
      scheduler.closing = true;
      graceNanos = 0;
      running = true;
      scheduler.ownership.setOwner(Thread.currentThread());
      runClaimed(NOTHING, RunMode.NOT_AT_ALL, false);
    }
  }

  boolean hasClosed() {
    return closed.getCount() == 0;
  }

  /** From any thread. */
  public void stop() {
    stop.request();
    if (engine.world != null) {
      engine.world.runChanged();
    }
  }

  public void startInGroup() {
    inGroup = true;
    start();
  }

  public void start() {
    if (engine.world != null) {
      claim("start", Thread.currentThread());
      engine.world.runChanged();
      return;
    }
    Thread previous = scheduler.ownership.owner();
    Thread thread = new Thread(() -> runClaimed(NOTHING, RunMode.FOREVER, true), engine.name);
    thread.setDaemon(false);
    claim("start", thread);
    try {
      ProcessExit.closeLoopAtExit(closeAtExit, engine.shutdownGrace);
      thread.start();
    } catch (OutOfMemoryError noThread) {
      ProcessExit.forget(closeAtExit);
      scheduler.ownership.setOwner(previous);
      runClaimed(NOTHING, RunMode.NOT_AT_ALL, false);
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
  private void runClaimed(Runnable first, RunMode mode, boolean onOwnThread) {
    Engine outer = null;
    this.mode = mode;
    scheduler.onOwnThread = onOwnThread;
    stop.setRunner(Thread.currentThread());
    scheduler.ownership.setRunner(Thread.currentThread());
    try {
      outer = CurrentLoop.get();
      CurrentLoop.set(engine);
      if (engine.world == null) {
        busyTime.runBegins(); // A simulation has a watch of its own.
      }
      first.run();
      while (mode.iterate(engine) && !stop.isPending()) {}
      if (onOwnThread && !scheduler.closing && Thread.interrupted()) {
        reportInterrupt();
      }
    } catch (Throwable error) {
      if (onOwnThread) {
        closeAfterRun();
        engine.failures.report("Closing, because an error ended the run", error, List.of());
      }
      throw error;
    } finally {
      try {
        engine.runEnded();
        if (!release()) {
          shutDown();
        }
      } finally {
        CurrentLoop.set(outer);
      }
    }
  }

  private void reportInterrupt() {
    if (inGroup) {
      closeAfterRun();
    }
    engine.failures.report(
        (inGroup ? "Closing" : "Stopped until the next run or close()")
            + ", because an interrupt ended the run",
        new InterruptedException(
            "The loop's thread was interrupted. To end a run on purpose, call stop() or close()."),
        List.of());
  }

  /** On the thread of the run. From now on, hand-offs are rejected. */
  private void closeAfterRun() {
    beginClose(Nanos.of(engine.shutdownGrace));
  }

  /** Returns false, and keeps the loop, if it has to be closed. */
  private synchronized boolean release() {
    stop.clear();
    if (scheduler.closing) {
      return false;
    }
    busyTime.runEnds();
    scheduler.ownership.setRunner(null);
    running = false;
    leaveOwnThread();
    return true;
  }

  private void leaveOwnThread() {
    if (scheduler.onOwnThread) {
      ProcessExit.forget(closeAtExit);
    }
  }

  private void shutDown() {
    stop.beginShutdown();
    boolean inTime = false;
    try {
      inTime = shutdown.run(graceNanos);
    } finally {
      engine.runEnded();
      busyTime.runEnds();
      stop.setRunner(null);
      scheduler.ownership.setRunner(null);
      scheduler.ownership.setOwner(null);
      running = false;
      closedInTime = inTime;
      try {
        leaveOwnThread();
      } finally {
        closed.countDown();
      }
    }
  }

  public void refuseCloseFromWithin() {
    if (scheduler.world != null
        && scheduler.world.isMainLoop()
        && running
        && !scheduler.ownership.inLoop()) {
      throw World.refusal("Closing a host's loop", "To end a host, inject a KILL fault.");
    }
    if (scheduler.ownership.inLoop()) {
      throw new IllegalStateException(
          "close was called from code on "
              + engine
              + " itself. Call stop() here, and close() once the run has returned.");
    }
  }

  /**
   * Begins to close. A loop that is not running is closed on return. The result waits for the end,
   * and tells whether all ended in time.
   */
  public BooleanSupplier close(long graceNanos) {
    refuseCloseFromWithin();
    long patienceNanos = Nanos.plus(graceNanos, CLOSE_MARGIN_NANOS);
    boolean isOursToClose = beginClose(graceNanos);
    if (engine.world != null) {
      Runnable wait = engine.world.closing(patienceNanos);
      return () -> {
        wait.run();
        return closedInTime;
      };
    }
    if (isOursToClose) {
      runClaimed(NOTHING, RunMode.NOT_AT_ALL, false);
    }
    long since = System.nanoTime();
    return () -> awaitClosed(since, patienceNanos);
  }

  private boolean closeAndWait() {
    return close(Nanos.of(engine.shutdownGrace)).getAsBoolean();
  }

  /** An interrupt does not end the wait, and the flag is set again afterwards. */
  private boolean awaitClosed(long since, long patienceNanos) {
    boolean interrupted = false;
    try {
      while (true) {
        try {
          long left = patienceNanos - (System.nanoTime() - since);
          return closed.await(left, TimeUnit.NANOSECONDS) && closedInTime;
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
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

  public boolean isRunning() {
    return running;
  }
}
