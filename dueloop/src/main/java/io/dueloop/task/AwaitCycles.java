package io.dueloop.task;

import java.util.ArrayList;
import java.util.List;

/**
 * Finds tasks that await each other, whenever the loop has nothing to run.
 *
 * <p>Only an await of a {@link DependentFuture} can close a cycle. A task that makes one is a
 * <em>suspect</em> until it resumes or the next search has cleared it. So an await costs a place in
 * a list at most, and an idle moment with no suspect costs nothing.
 *
 * <p>A search marks what it reaches as explored. An explored future therefore waits only for
 * explored ones, unless it is a suspect. The explored suspects are searched first and in full. No
 * path then leads from an explored future to any of the other suspects, so their search stops at
 * explored futures. A long chain of tasks thus costs one step for each task that joins it.
 */
final class AwaitCycles {
  /** The {@link TaskState#suspectIndex} of a task that is no suspect. */
  static final int CLEARED = -1;

  /** How many edges the searches have followed. Tests hold it in proportion to the awaits. */
  long steps;

  private final ArrayList<TaskState<?>> suspects = new ArrayList<>();

  /** The task has suspended on the future. */
  void suspended(TaskState<?> task, FutureState<?> future) {
    if (future instanceof DependentFuture || future instanceof Shield) {
      task.suspectIndex = suspects.size();
      suspects.add(task);
    }
  }

  /** A suspect is about to resume. */
  void clear(TaskState<?> task) {
    TaskState<?> last = suspects.remove(suspects.size() - 1);
    if (last != task) {
      suspects.set(task.suspectIndex, last);
      last.suspectIndex = task.suspectIndex;
    }
    task.suspectIndex = CLEARED;
  }

  /** Reports each cycle, and fails one await in it. The ready queue must be empty. */
  void breakAll() {
    if (suspects.isEmpty()) {
      return;
    }
    List<TaskState<?>> explored = new ArrayList<>();
    List<TaskState<?>> others = new ArrayList<>();
    for (int i = suspects.size() - 1; i >= 0; i--) {
      TaskState<?> task = suspects.get(i);
      task.suspectIndex = CLEARED;
      (task.explored ? explored : others).add(task);
    }
    suspects.clear();
    if (!explored.isEmpty()) {
      steps += new CycleSearch(false).run(explored);
    }
    if (!others.isEmpty()) {
      steps += new CycleSearch(true).run(others);
    }
  }
}
