package io.dueloop.agent.internal.host;

import io.dueloop.agent.internal.hook.Strand;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;

/** Begins and ends one boot of a process, as the {@code java} command does. */
final class MainThread {
  private final BootThreads threads;
  final BootLoader loader;
  private final SpareLoaders loaders;

  MainThread(BootThreads threads, SpareLoaders loaders) {
    this.threads = threads;
    this.loaders = loaders;
    loader = loaders.take();
  }

  /** The run is over. */
  void end() {
    loaders.learnFrom(loader);
  }

  void start(String mainClass, List<String> arguments) {
    start("main", () -> runMain(mainClass, arguments.toArray(String[]::new)));
  }

  private void start(String name, Runnable body) {
    Thread thread = new Thread(null, body, name, 0, false);
    thread.setDaemon(false);
    thread.setContextClassLoader(loader);
    threads.start(thread);
  }

  private void runMain(String mainClass, String[] arguments) {
    try {
      Method main = Class.forName(mainClass, true, loader).getMethod("main", String[].class);
      main.setAccessible(true);
      main.invoke(null, (Object) arguments);
    } catch (InvocationTargetException thrown) {
      threads.mainThrew(thrown.getTargetException());
    } catch (ReflectiveOperationException | LinkageError unusable) {
      threads.mainThrew(unusable);
    }
  }

  void exitIfOnlyDaemonsAreLeft() {
    for (Strand strand : threads.strands()) {
      if (!strand.visible.isDaemon() && !(strand.visible instanceof LoopStrand)) {
        return;
      }
    }
    start("DestroyJavaVM", () -> Runtime.getRuntime().exit(0));
  }
}
