package io.dueloop.junit;

import static java.util.Objects.requireNonNull;

import io.dueloop.EventLoop;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.function.Executable;

/** A test method as a task. */
final class TestTask {
  private final EventLoop loop;
  private final Executable method;
  private @Nullable Task<Optional<Throwable>> task;
  private boolean started;

  /** The task's thread, while it is in the method. */
  private volatile @Nullable Thread thread;

  TestTask(EventLoop loop, Executable method) {
    this.loop = loop;
    this.method = method;
  }

  /** For the loop's owner. */
  void spawn(String name) {
    task = Async.spawn(loop, name, this::body);
    task.onDone(
        () -> {
          if (!started) {
            loop.stop(); // It was cancelled before its first step.
          }
        });
  }

  private Optional<Throwable> body() {
    started = true;
    thread = Thread.currentThread();
    try {
      return TestThread.thrownBy(method);
    } finally {
      thread = null;
      loop.stop();
    }
  }

  /** From any thread: ends a blocking call of the method. */
  void interrupt() {
    Thread inMethod = thread;
    if (inMethod != null) {
      inMethod.interrupt();
    }
  }

  /**
   * Runs the loop to the end of the iteration in which the task ends. It throws if the task never
   * can, and returns early if the thread is interrupted.
   */
  void runLoop() {
    Task<?> test = requireNonNull(task);
    long before;
    try {
      // The code under test may stop the loop, so only a run with no iteration proves it idle.
      do {
        before = loop.stats().iterations();
        loop.runUntilIdle();
        if (test.isDone() || Thread.currentThread().isInterrupted()) {
          return;
        }
      } while (loop.stats().iterations() != before);
    } catch (IllegalStateException jumpLimit) {
      if (loop.isClosed() || loop.isRunning()) {
        throw jumpLimit;
      }
      throw new AssertionError(
          jumpLimit.getMessage()
              + "\nThe limit is set by @LoopTest(maxJumps = ...). "
              + Reports.liveTasks(loop),
          jumpLimit);
    }
    throw new AssertionError(
        "Deadlock: every task waits, and no timer is left. " + Reports.liveTasks(loop));
  }

  /** For the loop's owner, after {@link #runLoop}: throws what the method threw. */
  void throwIfFailed() throws Throwable {
    Task<Optional<Throwable>> test = requireNonNull(task);
    if (!test.isDone()) {
      throw new InterruptedException("The test was interrupted. " + Reports.liveTasks(loop));
    }
    if (test.isCancelled()) {
      throw new AssertionError("The test's own task was cancelled.");
    }
    Optional<Throwable> thrown = test.resultNow();
    if (thrown.isPresent()) {
      throw thrown.get();
    }
  }
}
