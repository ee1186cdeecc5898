package io.dueloop.junit;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.function.Executable;

/**
 * A thread that runs code for one test while JUnit's thread waits. A thread that runs a loop cannot
 * leave it while a task blocks, whereas one that only waits can always answer a time-out.
 */
final class TestThread {
  private final ExecutorService executor;
  private final Semaphore idle = new Semaphore(1);

  TestThread(String name) {
    executor =
        Executors.newSingleThreadExecutor(
            work -> {
              Thread thread = new Thread(work, name);
              thread.setDaemon(true);
              return thread;
            });
  }

  /**
   * Runs the code and throws what it throws. If the caller is interrupted, this interrupts the code
   * and throws {@link Interrupted} without waiting for its end.
   */
  void run(Executable code) throws Throwable {
    FutureTask<Optional<Throwable>> job = new FutureTask<>(() -> thrownBy(code));
    Optional<Throwable> thrown;
    try {
      idle.acquire();
      executor.execute(
          () -> {
            try {
              job.run();
            } finally {
              idle.release();
            }
          });
      idle.acquire();
      idle.release();
      thrown = job.get();
    } catch (InterruptedException e) {
      job.cancel(true);
      throw new Interrupted();
    } catch (ExecutionException e) {
      throw requireNonNullElse(e.getCause(), e);
    }
    if (thrown.isPresent()) {
      throw thrown.get();
    }
  }

  /** As a value, so that JUnit gets the very object, even if it is a CancelledError. */
  static Optional<Throwable> thrownBy(Executable code) {
    try {
      code.execute();
      return Optional.empty();
    } catch (Throwable thrown) {
      return Optional.of(thrown);
    }
  }

  /** Waits for interrupted code to end, and returns whether it has. It keeps the caller's flag. */
  boolean becomesIdleWithin(long millis) {
    try {
      if (idle.tryAcquire() || idle.tryAcquire(millis, MILLISECONDS)) {
        idle.release();
        return true;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return false;
  }

  /** Ends the thread, which runs {@code last} once it is idle. It does not wait. */
  void endWith(Runnable last) {
    executor.execute(last);
    executor.shutdown();
  }

  /** The caller was interrupted, as opposed to the code that it waited for. */
  static final class Interrupted extends InterruptedException {
    private static final long serialVersionUID = 1;

    Interrupted() {
      super("The test was interrupted.");
    }
  }
}
