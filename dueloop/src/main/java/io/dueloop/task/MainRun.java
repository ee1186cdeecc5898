package io.dueloop.task;

import io.dueloop.EventLoop;
import io.dueloop.internal.util.Sneaky;
import org.jspecify.annotations.Nullable;

/** One call of {@link Async#run}: it runs a loop until the main task has ended, or must. */
final class MainRun<T extends @Nullable Object> {
  private final EventLoop loop;
  private final MainTask<T> main;
  private final Thread caller = Thread.currentThread();
  private boolean over;

  MainRun(EventLoop loop, Body<T, ?> body) {
    this.loop = loop;
    this.main = new MainTask<>(loop, body);
  }

  /** Returns main's value or throws its exception. A signal waits for {@code afterwards} too. */
  T run(Runnable afterwards) {
    Thread hook = new Thread(this::onSignal, "dueloop-signal");
    changeHooks(() -> Runtime.getRuntime().addShutdownHook(hook));
    try {
      runLoop();
      if (!main.state.isDone()) {
        throw main.wasCancelled()
            ? Sneaky.<RuntimeException>rethrow(new CancelledError("Its clean-up took too long."))
            : new IllegalStateException(
                loop + " was stopped before main had ended. To end early, cancel the main task.");
      }
      return main.state.valueOrThrow();
    } finally {
      over = true;
      try {
        afterwards.run();
      } finally {
        main.finish();
        changeHooks(() -> Runtime.getRuntime().removeShutdownHook(hook));
      }
    }
  }

  private void runLoop() {
    main.state.listen(DoneListener.of(this::stop));
    main.state.tasks().access.runForever("Async.run", main.state::start);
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
    main.cancel(this::stop);
  }

  /** What is left in the queue of a loop that stays open must not stop a later run. */
  private void stop() {
    if (!over) {
      loop.stop();
    }
  }

  /** After a signal, main's cancellation is the expected end, and not worth a stack trace. */
  private void silenceCaller() {
    Thread.UncaughtExceptionHandler usual = caller.getUncaughtExceptionHandler();
    caller.setUncaughtExceptionHandler(
        (thread, error) -> {
          if (!(error instanceof CancelledError)) {
            usual.uncaughtException(thread, error);
          }
        });
  }

  private void onSignal() {
    silenceCaller();
    main.shutDown(
        () -> main.state.tasks().access.enqueueThreadsafe(this::cancelMain),
        caller,
        "The JVM is exiting");
  }

  private static void changeHooks(Runnable change) {
    try {
      change.run();
    } catch (IllegalStateException shuttingDown) {
      // The hooks are running already, and there will be no further signal to act on.
    }
  }
}
