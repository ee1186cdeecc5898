package io.dueloop.task;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The tasks of a loop that have not ended, oldest first. Holding them here keeps them from the
 * garbage collector. The lock is for task dumps, which any thread may take.
 */
final class LiveTasks {
  private @Nullable Fiber<?> newest;

  /** Read without the lock, for a recent answer. */
  private int size;

  synchronized void add(Fiber<?> fiber) {
    fiber.older = newest;
    if (newest != null) {
      newest.newer = fiber;
    }
    newest = fiber;
    size++;
  }

  synchronized void remove(Fiber<?> fiber) {
    if (fiber.older != null) {
      fiber.older.newer = fiber.newer;
    }
    if (fiber.newer != null) {
      fiber.newer.older = fiber.older;
    } else {
      newest = fiber.older;
    }
    fiber.older = null;
    fiber.newer = null;
    size--;
  }

  int size() {
    return size;
  }

  synchronized List<Fiber<?>> snapshot() {
    List<Fiber<?>> all = new ArrayList<>(size);
    for (Fiber<?> fiber = newest; fiber != null; fiber = fiber.older) {
      all.add(fiber);
    }
    Collections.reverse(all);
    return all;
  }
}
