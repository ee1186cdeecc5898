package io.dueloop.task;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.internal.util.Log;
import io.dueloop.internal.util.Sneaky;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One call of {@link Async#run}: it runs a loop until the main task has ended, or must. */
final class MainRun<T extends @Nullable Object> {
  /** How long the main task may take over its clean-up after an interrupt or a signal. */
  private static final Duration CLEAN_UP = Duration.ofSeconds(5);

  /** A loop that takes longer to hear of a signal is blocked, perhaps in System.exit itself. */
  private static final Duration HEARING = Duration.ofSeconds(1);

  private final EventLoop loop;
  private final TaskState<T> main;
  private final Thread caller = Thread.currentThread();
  private final CompletableFuture<Boolean> heard = new CompletableFuture<>();
  private final CompletableFuture<Boolean> returned = new CompletableFuture<>();
  private boolean over;

  MainRun(EventLoop loop, Body<T, ?> body) {
    this.loop = loop;
    this.main = new TaskState<>(LoopTasks.of(loop), "main", body);
  }

  /** Returns main's value or throws its exception. A signal waits for {@code afterwards} too. */
  T run(Runnable afterwards) {
    Thread hook = new Thread(this::onSignal, "dueloop-signal");
    changeHooks(() -> Runtime.getRuntime().addShutdownHook(hook));
    try {
      runLoop();
      if (!main.isDone()) {
        throw heard.isDone()
            ? Sneaky.<RuntimeException>rethrow(new CancelledError("Its clean-up took too long."))
            : new IllegalStateException(
                loop + " was stopped before main had ended. To end early, cancel the main task.");
      }
      return main.valueOrThrow();
    } finally {
      over = true;
      try {
        afterwards.run();
      } finally {
        heard.complete(true);
        returned.complete(true);
        changeHooks(() -> Runtime.getRuntime().removeShutdownHook(hook));
      }
    }
  }

  private void runLoop() {
    main.listen(DoneListener.of(this::stop));
    main.tasks().access.runForever("Async.run", main::start);
    if (!main.isDone() && !loop.isClosed() && Thread.interrupted()) {
      try {
        cancelMain();
        loop.runForever();
      } finally {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void cancelMain() {
    if (heard.complete(true) && main.cancel()) {
      Handle limit = loop.callLater(CLEAN_UP, this::giveUp);
      main.onDone(limit::cancel);
    }
  }

  private void giveUp() {
    if (!over && !main.isDone()) {
      Diagnostics.reportOverdue(List.of(main), "The time for cleaning up ran out for ");
    }
    stop();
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
    main.tasks().access.enqueueThreadsafe(this::cancelMain);
    if (within(HEARING, heard)) {
      within(CLEAN_UP.multipliedBy(2), returned); // Once for main, and once for closing the loop.
    }
    nameTheAbandoned();
  }

  /** The JVM is about to halt. That is no news to a program that has called exit on the loop. */
  private void nameTheAbandoned() {
    TaskDump dump = TaskDump.of(loop);
    boolean askedFor =
        Stream.concat(
                Stream.of(caller.getStackTrace()),
                dump.tasks().stream().flatMap(task -> task.stack().stream()))
            .anyMatch(
                frame ->
                    frame.getClassName().equals(Runtime.class.getName())
                        && frame.getMethodName().equals("exit"));
    if (!dump.tasks().isEmpty() && !askedFor) {
      Log.warning("The JVM is exiting, and abandons on " + loop + " its " + dump);
    }
  }

  private static boolean within(Duration limit, CompletableFuture<Boolean> event) {
    try {
      return event.get(limit.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException | ExecutionException | TimeoutException notInTime) {
      return false;
    }
  }

  private static void changeHooks(Runnable change) {
    try {
      change.run();
    } catch (IllegalStateException shuttingDown) {
      // The hooks are running already, and there will be no further signal to act on.
    }
  }
}
