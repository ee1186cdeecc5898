package io.dueloop.process;

import io.dueloop.internal.thread.Workers;
import io.dueloop.internal.util.SharedThreads;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Ends the children that still run when the JVM exits. Its shutdown hook is registered only while
 * there are any, so that it keeps no class loader alive. Any thread may use it.
 */
final class JvmExit {
  private static final Set<Runnable> ENDINGS = new HashSet<>();
  private static final Thread HOOK = SharedThreads.create("dueloop-children", JvmExit::endAll);

  private JvmExit() {}

  /** The ending may block, since each runs on a thread of its own. */
  static synchronized void add(Runnable ending) {
    if (ENDINGS.add(ending) && ENDINGS.size() == 1) {
      changeHooks(() -> Runtime.getRuntime().addShutdownHook(HOOK));
    }
  }

  static synchronized void remove(Runnable ending) {
    if (ENDINGS.remove(ending) && ENDINGS.isEmpty()) {
      changeHooks(() -> Runtime.getRuntime().removeShutdownHook(HOOK));
    }
  }

  private static void changeHooks(Runnable change) {
    try {
      change.run();
    } catch (IllegalStateException exiting) {
      // The hooks are running already.
    }
  }

  private static synchronized List<Runnable> endings() {
    return List.copyOf(ENDINGS);
  }

  private static void endAll() {
    CompletableFuture.allOf(
            endings().stream()
                .map(ending -> CompletableFuture.runAsync(ending, Workers.POOL))
                .toArray(CompletableFuture<?>[]::new))
        .join();
  }
}
