package io.dueloop.recipes.howto;

import io.dueloop.sync.AsyncQueue;
import io.dueloop.sync.QueueShutdownException;
import io.dueloop.task.TaskGroup;
import org.jspecify.annotations.Nullable;

/** Shares jobs among a fixed number of tasks. */
final class WorkerPool {
  private WorkerPool() {}

  interface Worker<T> {
    void handle(T job) throws Exception;
  }

  static <T> void forEach(Iterable<T> jobs, int workers, Worker<T> worker) {
    AsyncQueue<T> queue = new AsyncQueue<>(workers);
    TaskGroup.run(
        group -> {
          for (int i = 1; i <= workers; i++) {
            group.spawn(
                "worker " + i,
                () -> {
                  for (T job = next(queue); job != null; job = next(queue)) {
                    worker.handle(job);
                  }
                });
          }
          for (T job : jobs) {
            queue.put(job); // Suspends while the queue is full.
          }
          queue.shutdown(); // The workers still get what is queued.
        });
  }

  private static <T> @Nullable T next(AsyncQueue<T> queue) {
    try {
      return queue.take();
    } catch (QueueShutdownException drained) {
      return null;
    }
  }
}
