package io.dueloop.internal.signal;

import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.SharedThreads;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The services and started loops that are open, as the actions that close them. After a signal,
 * those that nobody has closed are closed last of all. A container's shutdown hook closes its parts
 * in an order of its own, so that is only once the other hooks have ended.
 *
 * <p>The JVM does not list its hooks. They are the threads that were made before the exit began and
 * started after, so they can be told only if the exit is ours.
 */
final class LeftOpen {
  /** In case a hook waits for what we are to close. */
  private static final long HOOK_NANOS = 60 * Nanos.SECOND;

  /** Each with the nanoseconds that it may take. */
  final Map<Runnable, Long> services = new ConcurrentHashMap<>();

  final Map<Runnable, Long> loops = new ConcurrentHashMap<>();

  /** The thread that starts the hooks, and the threads as they were just before. */
  private record Exit(Thread thread, long nextId, Set<Thread> alive) {}

  private volatile @Nullable Exit exit;

  boolean isEmpty() {
    return services.isEmpty() && loops.isEmpty();
  }

  long longestCloseNanos() {
    return Stream.concat(services.values().stream(), loops.values().stream()).reduce(0L, Math::max);
  }

  /** On the thread that is about to call {@code exit}. */
  void hooksAreAboutToStart() {
    long nextId = id(new Thread(() -> {}));
    exit = new Exit(Thread.currentThread(), nextId, Thread.getAllStackTraces().keySet());
  }

  /** On our hook. Services come first, since their clean-up may use the loops. */
  void closeAfterOtherHooks() {
    Exit ours = exit;
    if (ours != null && !isEmpty()) {
      awaitOtherHooks(ours);
      if (!isEmpty()) {
        closeAll(services.keySet());
        closeAll(loops.keySet());
        ThreadWaits.awaitMainBriefly(); // It may have waited for a service to end.
      }
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private void awaitOtherHooks(Exit ours) {
    // It waits for the first hook only after it has started them all.
    ThreadWaits.await(
        ours.thread(), Nanos.SECOND, () -> ours.thread().getState() == Thread.State.WAITING);
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      boolean isHook = id(thread) < ours.nextId() && !ours.alive().contains(thread);
      if (isHook && thread != Thread.currentThread()) {
        ThreadWaits.await(thread, HOOK_NANOS, this::isEmpty);
      }
    }
  }

  private static void closeAll(Set<Runnable> actions) {
    List<Thread> closers =
        actions.stream().map(close -> SharedThreads.create("dueloop-close", close)).toList();
    closers.forEach(Thread::start);
    closers.forEach(ThreadWaits::join);
  }

  /** Threads are numbered as they are made. */
  @SuppressWarnings("deprecation") // Its successor needs JDK 19.
  private static long id(Thread thread) {
    return thread.getId();
  }
}
