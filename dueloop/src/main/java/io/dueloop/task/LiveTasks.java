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
  private @Nullable TaskState<?> newest;

  /** Read without the lock, for a recent answer. */
  private int size;

  synchronized void add(TaskState<?> task) {
    task.older = newest;
    if (newest != null) {
      newest.newer = task;
    }
    newest = task;
    size++;
  }

  synchronized void remove(TaskState<?> task) {
    if (task.older != null) {
      task.older.newer = task.newer;
    }
    if (task.newer != null) {
      task.newer.older = task.older;
    } else {
      newest = task.older;
    }
    task.older = null;
    task.newer = null;
    size--;
  }

  int size() {
    return size;
  }

  synchronized List<TaskState<?>> snapshot() {
    List<TaskState<?>> all = new ArrayList<>(size);
    for (TaskState<?> task = newest; task != null; task = task.older) {
      all.add(task);
    }
    Collections.reverse(all);
    return all;
  }
}
