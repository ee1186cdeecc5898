package io.dueloop.junit;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.VirtualClock;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import io.dueloop.task.TaskDump;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.function.Executable;

/** The loop of one test, from its creation to the verdict on what the test left behind. */
final class TestLoop {
  /** Ample for cancelled tasks to unwind, and soon over for a task that yields for ever. */
  private static final int SETTLING_ITERATIONS = 10_000;

  final VirtualClock clock;
  final EventLoop loop;

  private final Problems problems = new Problems();
  private volatile Thread owner = Thread.currentThread();

  TestLoop(String name, long maxJumps) {
    clock = new VirtualClock().maxJumps(maxJumps);
    loop =
        EventLoop.builder()
            .name(name)
            .clock(clock)
            .debug(true)
            .exceptionHandler(problems::add)
            .build();
  }

  /** Runs a method as the loop's owner. */
  void runOutside(Executable method) throws Throwable {
    takeOwnership();
    method.execute();
  }

  /** Runs the loop until the method, as a task, has ended or never can. */
  void runAsTask(Executable method) throws Throwable {
    takeOwnership();
    Task<Optional<Throwable>> test = Async.spawn(loop, loop.name(), () -> thrownBy(method));
    Handle stop = test.onDone(loop::stop);
    try {
      runWhileThereIsWork(test);
    } catch (IllegalStateException jumpLimit) {
      if (loop.isClosed() || loop.isRunning()) {
        throw jumpLimit;
      }
      throw new AssertionError(
          jumpLimit.getMessage()
              + "\nThe limit is set by @LoopTest(maxJumps = ...). "
              + liveTasks(),
          jumpLimit);
    } finally {
      stop.cancel();
    }
    if (!test.isDone()) {
      if (Thread.interrupted()) {
        throw new InterruptedException("The test was interrupted. " + liveTasks());
      }
      throw new AssertionError("Deadlock: every task waits, and no timer is left. " + liveTasks());
    }
    if (test.isCancelled()) {
      throw new AssertionError("The test's own task was cancelled.");
    }
    Optional<Throwable> thrown = test.resultNow();
    if (thrown.isPresent()) {
      throw thrown.get();
    }
  }

  /** As a value, so that JUnit gets the very object, even if it is a CancelledError. */
  private static Optional<Throwable> thrownBy(Executable method) {
    try {
      method.execute();
      return Optional.empty();
    } catch (Throwable thrown) {
      return Optional.of(thrown);
    }
  }

  /** The code under test may stop the loop, so only a run with no iteration proves it idle. */
  private void runWhileThereIsWork(Task<?> test) {
    long before;
    do {
      before = loop.stats().iterations();
      loop.runUntilIdle();
    } while (!test.isDone()
        && !Thread.currentThread().isInterrupted()
        && loop.stats().iterations() != before);
  }

  /**
   * Closes the loop, and throws if anything went wrong on it. Only a test that has passed so far
   * answers for its tasks: one that failed had no chance to end them.
   */
  void finish(boolean passed) {
    try {
      if (passed) {
        settle();
        if (!TaskDump.of(loop).tasks().isEmpty()) {
          problems.add(
              "The test left a task running. Await it, cancel it or use a TaskGroup. "
                  + liveTasks());
        }
      }
    } finally {
      loop.close();
    }
    problems.throwIfAny();
  }

  /** Runs what is ready and its follow-ups, with the clock standing still. */
  private void settle() {
    for (int left = SETTLING_ITERATIONS; left > 0 && canRun(); left--) {
      loop.runOnce();
      if (loop.stats().backlog() == 0) {
        return;
      }
    }
  }

  /** A JUnit time-out can give each method a thread of its own, and only a run moves a loop. */
  private void takeOwnership() {
    if (owner != Thread.currentThread() && canRun()) {
      owner = Thread.currentThread();
      loop.runOnce();
    }
  }

  private boolean canRun() {
    return !loop.isClosed() && !loop.isRunning();
  }

  private String liveTasks() {
    return "At "
        + Duration.ofNanos(loop.time())
        + " of virtual time:"
        + Reports.tasks(TaskDump.of(loop).tasks());
  }
}
