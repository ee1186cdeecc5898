package io.dueloop;

import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;

/** The executor views of one loop, held weakly, so that each learns when the loop has closed. */
final class ExecutorViews {
  private final Set<ExecutorView> views = Collections.newSetFromMap(new WeakHashMap<>());

  synchronized ExecutorView add(Engine engine) {
    ExecutorView view = new ExecutorView(engine);
    views.add(view);
    return view;
  }

  synchronized void loopClosed() {
    views.forEach(ExecutorView::loopClosed);
  }
}
