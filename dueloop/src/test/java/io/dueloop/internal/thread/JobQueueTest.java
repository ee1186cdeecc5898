package io.dueloop.internal.thread;

import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.testing.LogCapture;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class JobQueueTest {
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
