package io.dueloop.task;

import io.dueloop.EventLoop;
import io.dueloop.internal.loop.RunMode;
import io.dueloop.internal.signal.ProcessExit;
import io.dueloop.internal.util.Sneaky;
import java.time.Duration;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One call of {@link Async#run}: it runs a loop until the main task has ended, or must. */
final class MainRun<T extends @Nullable Object> implements ProcessExit.Run {
  private final EventLoop loop;
  private final MainTask<T> main;
  private final Thread caller = Thread.currentThread();
  private boolean over;

  /** Whether a cancellation came in time for main. */
  private boolean cancelled;

  MainRun(EventLoop loop, Body<T, ?> body) {
    this.loop = loop;
    this.main = new MainTask<>(loop, body);
  }

  /** Returns main's value or throws its exception. A signal waits for {@code afterwards} too. */
  T run(Runnable afterwards) {
    try {
      if (!ProcessExit.runBegins(this)) {
        cancelled = true;
        throw new CancelledError("A signal is stopping the process.");
      }
      runLoop();
      if (!main.state.isDone()) {
        throw main.wasCancelled()
            ? Sneaky.<RuntimeException>rethrow(new CancelledError("Its clean-up took too long."))
            : new IllegalStateException(
                loop + " was stopped before main had ended. To end early, cancel the main task.");
      }
      return main.state.valueOrThrow();
    } catch (CancelledError end) {
      if (ProcessExit.isStopping()) {
        silenceCaller();
      }
      throw end;
    } finally {
      over = true;
      try {
        afterwards.run();
      } finally {
        main.finish();
        ProcessExit.runEnded(this, cancelled);
      }
    }
  }

  private void runLoop() {
    main.state.listen(DoneListener.of(this::stopLoop));
    main.state.tasks().engine.lifecycle.run("Async.run", main.state::start, RunMode.FOREVER);
    if (!main.state.isDone() && !loop.isClosed() && Thread.interrupted()) {
      try {
        cancelMain();
        loop.runForever();
      } finally {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void cancelMain() {
    cancelled |= !main.state.isDone();
    main.cancel(this::stopLoop);
  }

  /** What is left in the queue of a loop that stays open must not stop a later run. */
  private void stopLoop() {
    if (!over) {
      loop.stop();
    }
  }

  /**
   * After a signal, main's cancellation is the expected end, and not worth a stack trace. What the
   * caller's resources add to it as they fail to close is. The loop has reported main's own.
   */
  private void silenceCaller() {
    Thread.UncaughtExceptionHandler usual = caller.getUncaughtExceptionHandler();
    caller.setUncaughtExceptionHandler(
        (thread, error) -> {
          if (error instanceof CancelledError end) {
            Stream.of(end.getSuppressed())
                .skip(end.reported)
                .filter(failure -> !(failure instanceof CancelledError))
                .forEach(failure -> usual.uncaughtException(thread, failure));
          } else {
            usual.uncaughtException(thread, error);
          }
        });
  }

  @Override
  public Thread caller() {
    return caller;
  }

  @Override
  public Duration grace() {
    return main.state.tasks().engine.shutdownGrace;
  }

  @Override
  public boolean stop() {
    return main.shutDown(
        () -> main.state.tasks().engine.enqueueThreadsafe(this::cancelMain),
        caller,
        "The JVM is exiting");
  }
}
