package io.dueloop.task;

import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** A future that waits for other futures of its loop, and so can be part of a cycle of awaits. */
abstract class DependentFuture<T extends @Nullable Object> extends FutureState<T> {
  /** Whether a search of {@link AwaitCycles} has ever come here. */
  boolean explored;

  DependentFuture(@Nullable LoopTasks tasks) {
    super(tasks);
  }

  /** What this waits for while it is pending. Some of them may be done. */
  abstract Collection<? extends Awaitable<?>> dependencies();

  /** Whether the end of one of its dependencies is enough, or it needs them all. */
  boolean needsOnlyOne() {
    return false;
  }
}
