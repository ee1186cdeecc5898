package io.dueloop.internal.thread;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.testing.LogCapture;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class JobQueueTest {
  /** Each pair comes just as the threads of the last one look for more. */
  @Test
  void aJobNeverWaitsBehindAnotherWhileThereIsRoomForAThread() throws InterruptedException {
    JobQueue queue = new JobQueue(2, "jobs", "The cure.", check -> {});
    Semaphore ended = new Semaphore(0);
    for (int pair = 0; pair < 3_000; pair++) {
      Semaphore secondHasRun = new Semaphore(0);
      queue.execute(
          () -> {
            secondHasRun.acquireUninterruptibly();
            ended.release();
          });
      queue.execute(secondHasRun::release);
      assertThat(ended.tryAcquire(30, SECONDS)).isTrue();
    }
  }

  @Test
  void aQueueThatStandsStillIsLoggedAndOneThatMovesIsNot() {
    Queue<Runnable> checks = new ArrayDeque<>();
    JobQueue queue = new JobQueue(1, "jobs", "The cure.", checks::add);
    Semaphore begun = new Semaphore(0);
    Semaphore mayEnd = new Semaphore(0);
    for (int i = 0; i < 3; i++) {
      queue.execute(
          () -> {
            begun.release();
            mayEnd.acquireUninterruptibly();
          });
    }
    try (LogCapture logged = new LogCapture()) {
      mayEnd.release();
      begun.acquireUninterruptibly(2);
      checks.remove().run();
      assertThat(logged.messages).isEmpty();
      checks.remove().run();
      assertThat(logged.messages).singleElement().asString().contains("1 jobs wait", "The cure.");
    } finally {
      mayEnd.release(2);
    }
  }
}
