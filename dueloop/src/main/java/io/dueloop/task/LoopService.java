package io.dueloop.task;

import io.dueloop.EventLoop;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.loop.RunMode;
import io.dueloop.internal.signal.ProcessExit;
import io.dueloop.internal.util.Require;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A loop and its main task on a thread of their own, for a container that starts and stops its
 * parts. The container calls {@link #close} when the turn has come. If a signal ends the JVM and
 * nobody has, the service is closed after all shutdown hooks have ended.
 *
 * <p>The loop stays open until then, even if main has ended. Calling {@link EventLoop#stop} on it
 * shuts the service down as {@code close} does, without waiting, and so works on the loop too. An
 * interrupt of the loop's thread is reported, and does the same.
 *
 * <p>Any thread may call these methods, and none of them suspends.
 */
public final class LoopService implements AutoCloseable {
  private final EventLoop loop;
  private final Engine engine;
  private final MainTask<@Nullable Void> main;
  private final Thread thread;
  private final CompletableFuture<Boolean> claimed = new CompletableFuture<>();
  private final ServiceOutcome outcome = new ServiceOutcome();

  /** Whether a call of {@link #close} has waited to its end. */
  private volatile boolean closed;

  // The rest belongs to the loop.
  private boolean cleanUpIsOver;
  private boolean published;
  private @Nullable Throwable runFailure;

  private LoopService(EventLoop loop, Action<?> body) {
    this.loop = loop;
    this.engine = Engine.of(loop);
    this.main = new MainTask<@Nullable Void>(loop, Async.valueless(body));
    this.thread = new Thread(this::serve, loop.name());
    thread.setDaemon(false);
  }

  /**
   * Builds a loop, and runs {@code main} as a task on it, in the caller's context. The loop's
   * thread has its name, and is no daemon. This does not wait for main's first step.
   */
  public static LoopService start(EventLoop.Builder loop, Action<?> main) {
    Require.given(main, "main");
    EventLoop built = Require.given(loop, "loop").build();
    LoopService service;
    try {
      service = new LoopService(built, main);
      service.thread.start();
    } catch (Throwable notStarted) {
      built.close();
      throw notStarted;
    }
    service.claimed.join();
    return service;
  }

  /** The service's loop, for {@link Async#submit} and other hand-offs. */
  public EventLoop loop() {
    return loop;
  }

  /**
   * A future that is done once main has ended, clean-up included. It succeeds if main returned or
   * was cancelled. Otherwise it has main's failure, which the loop's exception handler is told too,
   * once. If main had to be abandoned, it has a {@link TimeoutException}.
   *
   * <p>Each call makes a new future, so completing or cancelling one affects nothing else. It is
   * completed off the loop, and what depends on it may call {@link #close}.
   */
  public CompletableFuture<@Nullable Void> ended() {
    return outcome.newFuture();
  }

  /**
   * Cancels main, waits for it within the loop's {@linkplain EventLoop.Builder#shutdownGrace grace
   * period}, and only then {@linkplain EventLoop#close() closes} the loop, which gives the other
   * tasks that long again. Main always gets its first step. Closing again, or from several threads,
   * does no harm. An interrupt does not end the wait, and the flag stays set.
   *
   * <p>If the loop is blocked, this gives up a little after those periods, and logs the tasks that
   * it abandons. The shutdown goes on when the loop comes free.
   *
   * @throws IllegalStateException if called from code on the service's loop
   */
  @Override
  public void close() {
    if (loop.inLoop()) {
      throw new IllegalStateException(
          "close was called from code on "
              + loop
              + " itself, and would wait for itself. Call loop().stop() here.");
    }
    if (!closed) {
      main.shutDown(loop::stop, thread, "LoopService.close has given up waiting");
      outcome.set(abandoned());
      closed = true;
    }
    outcome.completeFutures();
  }

  private void serve() {
    Runnable close = this::close;
    try {
      ProcessExit.closeServiceAtExit(close, engine.shutdownGrace);
      run(this::begin);
      while (!cleanUpIsOver && !engine.isClosing() && !main.state.isDone()) {
        run(() -> main.cancel(this::endCleanUp));
      }
    } catch (Throwable error) {
      runFailure = error;
      reportSoon("Closing, because an error ended the run", error);
    } finally {
      claimed.complete(true);
      try {
        loop.close();
      } finally {
        outcome.set(runFailure != null ? runFailure : abandoned());
        ProcessExit.forget(close);
        main.finish();
        outcome.completeFutures();
      }
    }
  }

  /** Runs the loop until it is stopped, interrupted or closed. */
  private void run(Runnable first) {
    try {
      engine.lifecycle.run("LoopService.start", first, RunMode.FOREVER);
    } catch (IllegalStateException refused) {
      if (!engine.isClosing()) { // Another thread may close the loop between two runs.
        throw refused;
      }
    }
    if (Thread.interrupted()) {
      reportSoon(
          "Shutting down, because an interrupt ended the run",
          new InterruptedException(
              "The loop's thread was interrupted. To end a service on purpose, call close()."));
    }
  }

  private void reportSoon(String what, Throwable error) {
    engine.enqueueThreadsafe(() -> engine.report(what, error, null));
  }

  private void begin() {
    claimed.complete(true);
    main.state.listen(DoneListener.of(this::mainEnded));
    engine.addCloseHook(this::publish);
    main.state.start();
  }

  private void mainEnded() {
    if (main.wasCancelled()) {
      endCleanUp();
    }
    publish();
  }

  private void endCleanUp() {
    cleanUpIsOver = true;
    loop.stop();
  }

  /** Main has ended, or the loop has closed without it. */
  private void publish() {
    if (published) {
      return;
    }
    published = true;
    Throwable failure = runFailure;
    if (!main.state.isDone()) {
      failure = failure != null ? failure : abandoned();
    } else if (main.state.failure() != null) {
      failure = main.state.exceptionNow();
      engine.report("The service's task 'main' failed", failure, main.state.site());
    }
    outcome.set(failure);
    outcome.completeFuturesSoon();
  }

  private TimeoutException abandoned() {
    return new TimeoutException(
        "The main task on " + loop + " did not end within the grace period, and was abandoned.");
  }
}
