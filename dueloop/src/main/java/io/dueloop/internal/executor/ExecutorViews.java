package io.dueloop.internal.executor;

import io.dueloop.internal.job.Origin;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.BiConsumer;

/** The executor views of one loop, held weakly, so that each learns when the loop has closed. */
public final class ExecutorViews {
  private final Set<ExecutorView> views = Collections.newSetFromMap(new WeakHashMap<>());

  private final ExecutorTarget loop;
  private final BiConsumer<Origin, Throwable> uncaught;

  /** {@code uncaught} hears, on the loop, of the failures that no future holds. */
  public ExecutorViews(ExecutorTarget loop, BiConsumer<Origin, Throwable> uncaught) {
    this.loop = loop;
    this.uncaught = uncaught;
  }

  public synchronized ExecutorView add() {
    ExecutorView view = new ExecutorView(loop, uncaught);
    views.add(view);
    return view;
  }

  public synchronized void loopClosed() {
    views.forEach(ExecutorView::loopClosed);
  }
}
