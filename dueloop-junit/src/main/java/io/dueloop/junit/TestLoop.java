package io.dueloop.junit;

import io.dueloop.EventLoop;
import io.dueloop.VirtualClock;
import io.dueloop.task.TaskDump;
import java.util.function.Consumer;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.function.Executable;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * The loop of one test, from its creation to the verdict on what the test left behind.
 *
 * <p>A loop gets a new owner only through a run, and a run makes an iteration, which the test could
 * notice. So methods run where JUnit calls them only if that is the same thread each time, and else
 * all on the {@link TestThread}. That thread also runs the loop while the test is a task.
 */
final class TestLoop {
  /** Ample for cancelled tasks to unwind, and soon over for a task that yields for ever. */
  private static final int SETTLING_ITERATIONS = 10_000;

  /** A run that outlasts an interrupt by this much is taken to be held up by a blocking call. */
  private static final long STOPPING_MILLIS = 100;

  /** Code that outlasts an interrupt by this much is left behind, with the loop. */
  private static final long PATIENCE_MILLIS = 1_000;

  final VirtualClock clock;
  final EventLoop loop;
  final Problems problems = new Problems();

  /** Whether a method has taken the loop or the clock as a parameter. */
  volatile boolean handedOut;

  private final TestThread thread;
  private final boolean allOnTestThread;
  private volatile Thread owner = Thread.currentThread();

  private volatile boolean leftBehind;

  TestLoop(String name, LoopTest settings, boolean allOnTestThread) {
    this.allOnTestThread = allOnTestThread;
    clock = new VirtualClock().maxJumps(settings.maxJumps());
    EventLoop.Builder builder = EventLoop.builder().name(name).debug(true);
    for (Class<? extends Consumer<EventLoop.Builder>> type : settings.configure()) {
      instantiate(type).accept(builder);
    }
    loop = builder.clock(clock).exceptionHandler(problems::add).build();
    thread = new TestThread(name);
  }

  private static <T> T instantiate(Class<T> type) {
    try {
      return ReflectionSupport.newInstance(type);
    } catch (Exception e) {
      throw new ExtensionConfigurationException(
          "@LoopTest could not instantiate "
              + type.getName()
              + ". Pass a top-level or static class whose constructor has no parameters.",
          e);
    }
  }

  /** Runs a method as the loop's owner. */
  void runOutside(Executable method) throws Throwable {
    onMethodsThread(
        () -> {
          if (owner != Thread.currentThread()) {
            iterate();
          }
          method.execute();
        });
  }

  /** Runs the loop until the method, as a task, has ended or never can. */
  void runAsTask(String name, Executable method) throws Throwable {
    TestTask test = new TestTask(loop, method);
    runOutside(() -> test.spawn(name));
    try {
      thread.run(
          () -> {
            owner = Thread.currentThread();
            test.runLoop();
          });
    } catch (TestThread.Interrupted timeOut) {
      boolean stopped = thread.becomesIdleWithin(STOPPING_MILLIS);
      String tasks = Reports.liveTasks(loop);
      if (!stopped) {
        test.interrupt();
      }
      throw new InterruptedException("The test was interrupted. " + tasks);
    }
    onMethodsThread(
        () -> {
          iterate(); // Those who wait for the task hear of its end, and this thread owns the loop.
          test.throwIfFailed();
        });
  }

  private void onMethodsThread(Executable code) throws Throwable {
    if (isFree() && allOnTestThread) {
      thread.run(code);
    } else {
      code.execute();
    }
  }

  /** After a time-out, the test thread may still be in the code that was interrupted. */
  private boolean isFree() {
    leftBehind = !thread.becomesIdleWithin(leftBehind ? 0 : PATIENCE_MILLIS);
    return !leftBehind;
  }

  /**
   * Closes the loop, and throws if anything went wrong on it. Only a test that has passed so far
   * answers for its tasks: one that failed had no chance to end them.
   */
  void finish(boolean passed) throws Exception {
    boolean flagWasSet = Thread.interrupted(); // It would cut the wait for the test thread short.
    try {
      if (isFree()) {
        onMethodsThread(() -> checkAndClose(passed));
      }
    } catch (Exception | Error e) {
      throw e;
    } catch (Throwable other) {
      throw new AssertionError(other);
    } finally {
      thread.endWith(loop::close); // For a loop that was left behind, should it ever come free.
      if (flagWasSet) {
        Thread.currentThread().interrupt();
      }
    }
    problems.throwIfAny();
  }

  private void checkAndClose(boolean passed) {
    try {
      if (passed) {
        settle();
        if (!TaskDump.of(loop).tasks().isEmpty()) {
          problems.add(
              "The test left a task running. Await it, cancel it or use a TaskGroup. "
                  + Reports.liveTasks(loop));
        }
      }
    } finally {
      loop.close();
    }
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

  /** Makes the calling thread the loop's owner. */
  private void iterate() {
    if (canRun()) {
      owner = Thread.currentThread();
      loop.runOnce();
    }
  }

  private boolean canRun() {
    return !loop.isClosed() && !loop.isRunning();
  }
}
