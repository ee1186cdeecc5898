package io.dueloop.agent.internal.host;

import io.dueloop.agent.internal.hook.Strand;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import jdk.internal.misc.MethodFinder;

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
      Class<?> type = Class.forName(mainClass, true, loader);
      Method main = MethodFinder.findMainMethod(type);
      main.setAccessible(true);
      main.invoke(
          Modifier.isStatic(main.getModifiers()) ? null : newInstance(type),
          main.getParameterCount() == 0 ? new Object[0] : new Object[] {arguments});
    } catch (InvocationTargetException thrown) {
      threads.mainThrew(thrown.getTargetException());
    } catch (ReflectiveOperationException | LinkageError unusable) {
      threads.mainThrew(unusable);
    }
  }

  private static Object newInstance(Class<?> type) throws ReflectiveOperationException {
    Constructor<?> constructor = type.getDeclaredConstructor();
    constructor.setAccessible(true);
    return constructor.newInstance();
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
