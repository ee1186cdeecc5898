package io.dueloop.agent.internal.host;

import io.dueloop.agent.internal.hook.LinkHooks;
import io.dueloop.agent.internal.hook.Preemption;
import java.lang.ref.SoftReference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Loaders for the coming boots of one program. Most of a boot's cost is to parse and verify its
 * classes, so real threads do that ahead, on other processors, for those that most boots have used.
 * They initialize none, so no run can tell how far they had come.
 */
final class SpareLoaders {
  private static final int SPARES = 4;

  /** A smaller program is not worth a thread. */
  private static final int FEWEST_CLASSES = 100;

  private static final class Spare {
    final BootLoader loader;
    volatile boolean taken;

    Spare(BootLoader loader) {
      this.loader = loader;
    }
  }

  private final ClassFiles files;

  /** How many boots have initialized each class, in the order of first use. */
  private final Map<String, Integer> uses = new LinkedHashMap<>();

  /** Oldest first. The collector may take those that a search has left over. */
  private final Queue<SoftReference<Spare>> spares = new ArrayDeque<>();

  private final Queue<Spare> empty = new ArrayDeque<>();
  private int boots;
  private int threads;

  SpareLoaders(ClassFiles files) {
    this.files = files;
  }

  /** A loader that no boot has had, and that no real thread touches from now on. */
  BootLoader take() {
    Preemption.goOutside();
    try {
      Spare spare = exchange();
      spare.taken = true;
      synchronized (spare) {
        return spare.loader;
      }
    } finally {
      Preemption.comeBack();
    }
  }

  private synchronized Spare exchange() {
    SoftReference<Spare> oldest = spares.poll();
    Spare spare = oldest == null ? null : oldest.get();
    empty.remove(spare);
    int mostThreads = Math.min(SPARES, Runtime.getRuntime().availableProcessors() - 1);
    while (mostThreads > 0 && uses.size() >= FEWEST_CLASSES && spares.size() < SPARES) {
      Spare added = new Spare(new BootLoader(files));
      spares.add(new SoftReference<>(added));
      empty.add(added);
      if (threads < mostThreads) {
        Thread thread = new Thread(null, this::fillAll, "dueloop-class-loading", 0, false);
        thread.setDaemon(true);
        thread.start();
        threads++;
      }
    }
    return spare != null ? spare : new Spare(new BootLoader(files));
  }

  /** The loader's boot is over. */
  synchronized void learnFrom(BootLoader loader) {
    boots++;
    for (Class<?> type : loader.defined()) {
      if (LinkHooks.isInitialized(type)) {
        uses.merge(type.getName(), 1, Integer::sum);
      }
    }
  }

  private synchronized List<String> usualClasses() {
    List<String> usual = new ArrayList<>(uses.keySet());
    usual.removeIf(name -> 2 * uses.getOrDefault(name, 0) < boots);
    return usual;
  }

  /** Null tells the calling thread to end. */
  private synchronized @Nullable Spare nextEmpty() {
    threads -= empty.isEmpty() ? 1 : 0;
    return empty.poll();
  }

  private void fillAll() {
    for (Spare spare; (spare = nextEmpty()) != null; ) {
      for (String name : usualClasses()) {
        synchronized (spare) {
          if (spare.taken) {
            break;
          }
          link(name, spare.loader);
        }
      }
    }
  }

  private static void link(String name, ClassLoader loader) {
    try {
      var unused = Class.forName(name, false, loader).getFields(); // The JVM links it to answer.
    } catch (ClassNotFoundException | LinkageError unusable) {
      // A boot that needs the class gets the same error.
    }
  }
}
